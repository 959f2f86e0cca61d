// Barriers and flushes.
#include "team.h"

// The warps that have come to a barrier that the hardware cannot count. It never falls, so none can miss its turn.
static SHARED uint32_t arrived_warps;

HELPER void start_barriers(void) { arrived_warps = 0; }

// Each barrier adds MOST_WARPS in all, whatever the number of members.
static void count_members_in(void) {
  Lanes lanes = member_lanes();
  uint32_t warps = warps_of(members());
  block_fence();
  warp_barrier(lanes);
  if (warps > 1 && lane() == 0) {
    uint32_t share = warp() == 0 ? MOST_WARPS - (warps - 1) : 1;
    uint32_t turn = ATOMIC_ADD(&arrived_warps, share) / MOST_WARPS;
    while (ATOMIC_LOAD(&arrived_warps) / MOST_WARPS == turn) pause();
  }
  warp_barrier(lanes);
  block_fence();
}

HELPER void members_barrier(void) {
  if (some_members == ALL) block_barrier();
  else if (some_members > 1 && !try_barrier_of_first(some_members)) count_members_in();
}

INLINE void __kmpc_barrier(void *location, int32_t thread) { team_barrier(); }
INLINE void __kmpc_barrier_simple_spmd(void *location, int32_t thread) { block_barrier(); }
INLINE void __kmpc_barrier_simple_generic(void *location, int32_t thread) { block_barrier_anywhere(); }
INLINE void __kmpc_flush(void *location) { device_fence(); }

// Cancellation is off on a GPU, as omp_get_cancellation says.
INLINE int32_t __kmpc_cancel(void *location, int32_t thread, int32_t kind) { return 0; }
INLINE int32_t __kmpc_cancellationpoint(void *location, int32_t thread, int32_t kind) { return 0; }
INLINE int32_t __kmpc_cancel_barrier(void *location, int32_t thread) { return team_barrier(), 0; }
