// NVIDIA's side of hardware.h.
#pragma once

// Since Volta, a lane that waits for another in its warp lets that one run.
enum { LANES_IN_LOCKSTEP = false };

HELPER uint32_t warp_size(void) { return 32; }
HELPER uint32_t block_thread(void) { return __nvvm_read_ptx_sreg_tid_x(); }
HELPER uint32_t block_size(void) { return __nvvm_read_ptx_sreg_ntid_x(); }
HELPER uint32_t block_number(void) { return __nvvm_read_ptx_sreg_ctaid_x(); }
HELPER uint32_t block_count(void) { return __nvvm_read_ptx_sreg_nctaid_x(); }

#define ALONG(axis, name) \
  (axis == 0 ? __nvvm_read_ptx_sreg_##name##_x() : axis == 1 ? __nvvm_read_ptx_sreg_##name##_y() : __nvvm_read_ptx_sreg_##name##_z())
HELPER uint32_t block_thread_along(int axis) { return ALONG(axis, tid); }
HELPER uint32_t block_size_along(int axis) { return ALONG(axis, ntid); }
HELPER uint32_t block_number_along(int axis) { return ALONG(axis, ctaid); }
HELPER uint32_t block_count_along(int axis) { return ALONG(axis, nctaid); }

// All of the block's threads come to the same call.
HELPER void block_barrier(void) { __syncthreads(); }
// All of the block's threads that have not ended come, each warp to any call.
HELPER void block_barrier_anywhere(void) { __nvvm_barrier_sync(1); }

// The first threads of the block wait for each other, if the hardware can count just those.
HELPER bool try_barrier_of_first(uint32_t threads) {
  if (threads % warp_size()) return false;
  __nvvm_barrier_sync_cnt(2, threads);
  return true;
}

HELPER void warp_barrier(Lanes lanes) { __nvvm_bar_warp_sync(lanes); }
HELPER uint32_t same_in_all_lanes(uint32_t value) { return value; }
HELPER Lanes active_lanes(void) { return __nvvm_activemask(); }
HELPER Lanes lanes_where(Lanes lanes, bool holds) { return __nvvm_vote_ballot_sync(lanes, holds); }

// Returns the value of the lane that is distance higher, in groups of width lanes.
HELPER uint32_t from_higher_lane(Lanes lanes, uint32_t value, uint32_t distance, uint32_t width) {
  return __nvvm_shfl_sync_down_i32(lanes, value, distance, (warp_size() - width) << 8 | 31);
}

HELPER void block_fence(void) { __nvvm_membar_cta(); }
HELPER void device_fence(void) { __nvvm_membar_gl(); }
HELPER void system_fence(void) { __nvvm_membar_sys(); }
HELPER void pause(void) {}

HELPER void *untraceable(void *pointer) {
  __asm__ volatile("" : "+l"(pointer));
  return pointer;
}

HELPER uint32_t dynamic_shared_bytes(void) {
  uint32_t bytes;
  __asm__("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
  return bytes;
}

HELPER bool is_in_block(const void *address) { return __nvvm_isspacep_shared(address); }
HELPER bool is_on_a_stack(const void *address) { return __nvvm_isspacep_local(address); }

HELPER uint64_t clock_ticks(void) { return __nvvm_read_ptx_sreg_globaltimer(); }
