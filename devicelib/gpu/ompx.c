// LLVM's extensions in <ompx.h>, which kernels with ompx_bare use in the way of CUDA's.
#include "hardware.h"

INLINE int ompx_thread_id(int axis) { return block_thread_along(axis); }
INLINE int ompx_block_dim(int axis) { return block_size_along(axis); }
INLINE int ompx_block_id(int axis) { return block_number_along(axis); }
INLINE int ompx_grid_dim(int axis) { return block_count_along(axis); }

INLINE void ompx_sync_block(int ordering) { block_barrier(); }
INLINE void ompx_sync_block_acq_rel(void) { block_barrier(); }
INLINE void ompx_sync_block_divergent(int ordering) { block_barrier_anywhere(); }

INLINE uint64_t ompx_ballot_sync(Lanes lanes, int holds) { return lanes_where(lanes, holds); }

// The header passes a width of -1 for a whole warp.
INLINE int ompx_shfl_down_sync_i(Lanes lanes, int value, unsigned distance, int width) {
  return from_higher_lane(lanes, value, distance, MIN(warp_size(), width));
}

INLINE long ompx_shfl_down_sync_l(Lanes lanes, long value, unsigned distance, int width) {
  uint32_t low = ompx_shfl_down_sync_i(lanes, value, distance, width), high = ompx_shfl_down_sync_i(lanes, value >> 32, distance, width);
  return (uint64_t)high << 32 | low;
}

INLINE float ompx_shfl_down_sync_f(Lanes lanes, float value, unsigned distance, int width) {
  return __builtin_bit_cast(float, ompx_shfl_down_sync_i(lanes, __builtin_bit_cast(int, value), distance, width));
}

INLINE double ompx_shfl_down_sync_d(Lanes lanes, double value, unsigned distance, int width) {
  return __builtin_bit_cast(double, ompx_shfl_down_sync_l(lanes, __builtin_bit_cast(long, value), distance, width));
}
