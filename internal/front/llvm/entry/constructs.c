// Every form of the construct entry points, reduced to one call into Go for each construct.
#include "constructs.h"

#include <stddef.h>

#include "../../../host/libomp/libomp.h"
#include "../../../host/process/process.h"
#include "_cgo_export.h"

#define CALLER ((uintptr_t)__builtin_return_address(0))
#define LISTS int32_t count, void *bases, void *begins, void *sizes, void *types
#define NAMES void *names, void *mappers
#define GRID int32_t teams, int32_t threads

enum { DEFAULT_DEVICE = -1, NO_TEAMS = -1, NO_WAIT = 1, PACKED_PARAMETERS = 2 };

static int resolve(int64_t device) {
  if (device != DEFAULT_DEVICE) return device;
  return libomp.omp_get_default_device ? libomp.omp_get_default_device() : 0;
}

static int launch(uintptr_t caller, void *site, int64_t device, void *region, kernel_arguments *arguments) {
  uintptr_t thread = process_enter_construct();
  int status = ferryTarget(thread, caller, (uintptr_t)site, resolve(device), (uintptr_t)region, (uintptr_t)arguments);
  process_leave_construct();
  return status;
}

int ferry___tgt_target_kernel(void *site, int64_t device, GRID, void *region, kernel_arguments *arguments) {
  return launch(CALLER, site, device, region, arguments);
}

// The compiler has made a task of a nowait construct, so its dependences are already met.
int ferry___tgt_target_kernel_nowait(void *site, int64_t device, GRID, void *region, kernel_arguments *arguments) {
  arguments->flags |= NO_WAIT;
  return launch(CALLER, site, device, region, arguments);
}

static __thread uint64_t pushed_trip_count;

void ferry___kmpc_push_target_tripcount(int64_t device, uint64_t count) { pushed_trip_count = count; }
void ferry___kmpc_push_target_tripcount_mapper(void *site, int64_t device, uint64_t count) { pushed_trip_count = count; }

#define OLD_LAUNCH(site, names, mappers, teams, threads, flags)                                    \
  {                                                                                                \
    kernel_arguments arguments = {3,     count,   bases,             begins, sizes,   types,       \
                                  names, mappers, pushed_trip_count, flags,  {teams}, {threads}};  \
    pushed_trip_count = 0;                                                                         \
    return launch(CALLER, site, device, region, &arguments);                                       \
  }

#define OLD_LAUNCHES(wait, flags)                                                                  \
  int ferry___tgt_target##wait(int64_t device, void *region, LISTS)                                \
      OLD_LAUNCH(NULL, NULL, NULL, NO_TEAMS, 0, flags)                                             \
  int ferry___tgt_target_teams##wait(int64_t device, void *region, LISTS, GRID)                    \
      OLD_LAUNCH(NULL, NULL, NULL, teams, threads, flags)                                          \
  int ferry___tgt_target##wait##_mapper(void *site, int64_t device, void *region, LISTS, NAMES)    \
      OLD_LAUNCH(site, names, mappers, NO_TEAMS, 0, flags)                                         \
  int ferry___tgt_target_teams##wait##_mapper(void *site, int64_t device, void *region, LISTS, NAMES, GRID) \
      OLD_LAUNCH(site, names, mappers, teams, threads, flags)

OLD_LAUNCHES(, 0)
OLD_LAUNCHES(_nowait, NO_WAIT)

#define DATA(construct, site, names, mappers, nowait)                                              \
  {                                                                                                \
    item_lists lists = {count, bases, begins, sizes, types, names, mappers};                       \
    uintptr_t thread = process_enter_construct();                                                  \
    ferryData(thread, CALLER, construct, (uintptr_t)site, resolve(device), (uintptr_t)&lists, nowait); \
    process_leave_construct();                                                                     \
  }

#define DATA_FORMS(name, construct, nowait)                                                        \
  void ferry___tgt_target_data_##name(int64_t device, LISTS) DATA(construct, NULL, NULL, NULL, nowait) \
  void ferry___tgt_target_data_##name##_mapper(void *site, int64_t device, LISTS, NAMES)           \
      DATA(construct, site, names, mappers, nowait)

DATA_FORMS(begin, ENTER_DATA, 0)
DATA_FORMS(begin_nowait, ENTER_DATA, 1)
DATA_FORMS(end, EXIT_DATA, 0)
DATA_FORMS(end_nowait, EXIT_DATA, 1)
DATA_FORMS(update, UPDATE, 0)
DATA_FORMS(update_nowait, UPDATE, 1)

// A kernel language's <<<...>>> under -foffload-via-llvm.
typedef struct {
  uint32_t x, y, z;
} dim3;

static __thread struct {
  dim3 grid, block;
  size_t shared_bytes;
  void *stream;
} configured;

unsigned ferry___llvmPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, void *stream) {
  configured = (typeof(configured)){grid, block, shared_bytes, stream};
  return 0;
}

unsigned ferry___llvmPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes, void **stream) {
  *grid = configured.grid, *block = configured.block, *shared_bytes = configured.shared_bytes, *stream = configured.stream;
  return 0;
}

unsigned ferry_llvmLaunchKernel(void *function, dim3 grid, dim3 block, void *parameters, size_t shared_bytes, void *stream) {
  kernel_arguments arguments = {.version = 3,
                                .begins = parameters,
                                .flags = PACKED_PARAMETERS,
                                .teams = {grid.x, grid.y, grid.z},
                                .threads = {block.x, block.y, block.z},
                                .shared_bytes = shared_bytes};
  return launch(CALLER, NULL, DEFAULT_DEVICE, function, &arguments);
}
