// Clang no longer emits these entry points, so the program stands in for the current ones and passes
// each construct on to the next older form.
// test-clang: 19, 22 (these forms have no version, so they cannot launch clang 23's kernels)
#include <stdint.h>

#include "expect.h"

#define LISTS int32_t count, void *bases, void *begins, void *sizes, void *types
#define ITEMS count, bases, begins, sizes, types

static int is_nowait_turn;

#define OLDER_DATA(name)                                                                           \
  void __tgt_target_data_##name(int64_t, LISTS), __tgt_target_data_##name##_nowait(int64_t, LISTS, ...); \
  void __tgt_target_data_##name##_mapper(void *site, int64_t device, LISTS, void *names, void *mappers) {  \
    if (is_nowait_turn) __tgt_target_data_##name##_nowait(device, ITEMS, 0, NULL, 0, NULL);        \
    else __tgt_target_data_##name(device, ITEMS);                                                  \
  }
OLDER_DATA(begin)
OLDER_DATA(end)
OLDER_DATA(update)

typedef struct {
  uint32_t version, count;
  void *bases, *begins, *sizes, *types, *names, *mappers;
  uint64_t trip_count;
} kernel_arguments;

typedef int launch(int64_t, void *, LISTS, ...), mapper_launch(void *, int64_t, void *, LISTS, void *, void *, ...);
launch __tgt_target, __tgt_target_nowait, __tgt_target_teams, __tgt_target_teams_nowait;
mapper_launch __tgt_target_mapper, __tgt_target_nowait_mapper, __tgt_target_teams_mapper, __tgt_target_teams_nowait_mapper;
int __tgt_target_kernel_nowait(void *, int64_t, int32_t, int32_t, void *, kernel_arguments *, ...);
void __kmpc_push_target_tripcount(int64_t, uint64_t), __kmpc_push_target_tripcount_mapper(void *, int64_t, uint64_t);

enum { FORMS = 9 };
static int form, launches;

int __tgt_target_kernel(void *site, int64_t device, int32_t teams, int32_t threads, void *region, kernel_arguments *k) {
  launch *plain[] = {__tgt_target, __tgt_target_nowait, __tgt_target_teams, __tgt_target_teams_nowait};
  mapper_launch *mapped[] = {__tgt_target_mapper, __tgt_target_nowait_mapper, __tgt_target_teams_mapper, __tgt_target_teams_nowait_mapper};
  launches++;
  if (form < 4) {
    __kmpc_push_target_tripcount(device, k->trip_count);
    return plain[form](device, region, k->count, k->bases, k->begins, k->sizes, k->types, teams, threads);
  }
  if (form < 8) {
    __kmpc_push_target_tripcount_mapper(site, device, k->trip_count);
    return mapped[form - 4](site, device, region, k->count, k->bases, k->begins, k->sizes, k->types, k->names, k->mappers, teams, threads);
  }
  return __tgt_target_kernel_nowait(site, device, teams, threads, region, k, 0, NULL, 0, NULL);
}

int main(void) {
  for (int turn = 0; turn < FORMS; turn++) {
    form = turn, is_nowait_turn = turn % 2;
    int values[2] = {1, 2};
#pragma omp target enter data map(to : values)
    values[0] = 10, values[1] = 20;
#pragma omp target update to(values[1 : 1])
#pragma omp target
    values[0] += values[1] + !omp_is_initial_device();
    EXPECT(values[0] == 10);
#pragma omp target exit data map(from : values)
    EXPECT(values[0] == 22 && !is_present(values));
  }
  EXPECT(launches == FORMS);
  return passed();
}
