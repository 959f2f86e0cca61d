// Loops, as clang normalizes them: from lower to upper in steps of one.
#include <sys/param.h>

#include "strand.h"

enum {
  STATIC_CHUNKS = 33, STATIC_EVENLY = 34, STATIC_SIMD_CHUNKS = 45, FIRST_ORDERED = 64, DISTRIBUTE_CHUNKS = 91, DISTRIBUTE_EVENLY = 92,
  MODIFIERS = 3 << 29,
};

// A loop may be outside every parallel region.
static region *own_region(void) { return running->region ?: &running->alone; }

typedef struct {
  uint64_t first, size, stride;
  bool is_last;
} share;

static share static_share(int32_t schedule, uint64_t trips, int64_t chunk) {
  schedule &= ~MODIFIERS;
  const region *r = own_region();
  uint64_t parts = MAX(r->size, 1), number = r->number;
  if (schedule == DISTRIBUTE_CHUNKS || schedule == DISTRIBUTE_EVENLY)
    parts = running->teams, number = running->team;
  else if (r->is_serial_loop)
    return (share){number ? trips : 0, number ? 0 : trips, trips, !number};
  if (schedule == DISTRIBUTE_CHUNKS || schedule == STATIC_CHUNKS || schedule == STATIC_SIMD_CHUNKS) {
    uint64_t size = MIN((uint64_t)MAX(chunk, 1), trips), first = MIN(number * size, trips);
    return (share){first, first < trips ? size : 0, MIN(size * parts, trips), number == (trips - 1) / size % parts};
  }
  uint64_t size = trips / parts + (number < trips % parts), first = number * (trips / parts) + MIN(number, trips % parts);
  return (share){first, size, trips, size && first + size == trips};
}

// The threads take chunks in turn, whatever the schedule. The first takes all of a loop whose iterations wait for each other.
static void plan_chunks(int32_t schedule, uint64_t lower, uint64_t trips, int64_t chunk) {
  region *r = own_region();
  uint64_t threads = MAX(r->size, 1), size = MAX(chunk, 1);
  if ((schedule & ~MODIFIERS) >= FIRST_ORDERED || r->is_serial_loop) size = trips;
  size = MIN(size, trips);
  r->loop = (typeof(r->loop)){lower, trips, size, r->number * size, threads * size};
}

#define LOOPS(suffix, Index, Signed)                                                               \
  void checked___kmpc_for_static_init_##suffix(void *site, int32_t thread, int32_t schedule, int32_t *is_last, \
                                               Index *lower, Index *upper, Signed *stride, Signed step, Signed chunk) { \
    if (*upper < *lower) return (void)(*is_last = 0, *stride = 1);                                 \
    share mine = static_share(schedule, (uint64_t)(*upper - *lower) + 1, chunk);                   \
    *lower += mine.first, *upper = *lower + mine.size - 1, *stride = mine.stride, *is_last = mine.is_last; \
  }                                                                                                \
  void checked___kmpc_dispatch_init_##suffix(void *site, int32_t thread, int32_t schedule, Index lower, Index upper, \
                                             Signed step, Signed chunk) {                          \
    plan_chunks(schedule, lower, upper < lower ? 0 : (uint64_t)(upper - lower) + 1, chunk);        \
  }                                                                                                \
  int32_t checked___kmpc_dispatch_next_##suffix(void *site, int32_t thread, int32_t *is_last, Index *lower, Index *upper, \
                                                Signed *stride) {                                  \
    typeof(own_region()->loop) *loop = &own_region()->loop;                                        \
    if (loop->next >= loop->trips) return false;                                                   \
    uint64_t end = MIN(loop->next + loop->chunk, loop->trips);                                     \
    *lower = loop->lower + loop->next, *upper = loop->lower + end - 1, *stride = 1, *is_last = end == loop->trips; \
    return loop->next += loop->step, true;                                                         \
  }                                                                                                \
  void checked___kmpc_dispatch_fini_##suffix(void) {}

LOOPS(4, int32_t, int32_t)
LOOPS(4u, uint32_t, int32_t)
LOOPS(8, int64_t, int64_t)
LOOPS(8u, uint64_t, int64_t)

void checked___kmpc_for_static_fini(void) {}
void checked___kmpc_dispatch_deinit(void) {}
void checked___kmpc_ordered(void) {}
void checked___kmpc_end_ordered(void) {}
void checked___kmpc_doacross_init(void) { own_region()->is_serial_loop = true; }
void checked___kmpc_doacross_wait(void) {}
void checked___kmpc_doacross_post(void) {}
void checked___kmpc_doacross_fini(void) { own_region()->is_serial_loop = false; }
