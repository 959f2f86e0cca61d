// AMD's side of hardware.h, for code objects of version 5 and later.
#pragma once

// A lane that waits for another in its warp keeps that one from running.
enum { LANES_IN_LOCKSTEP = true };

// The start of the arguments that the host adds to a kernel's own.
typedef const __attribute__((address_space(4))) struct {
  uint32_t block_count[3];
  uint16_t block_size[3];
} HiddenArguments;

HELPER uint32_t block_thread_along(int axis) {
  return axis == 0 ? __builtin_amdgcn_workitem_id_x() : axis == 1 ? __builtin_amdgcn_workitem_id_y() : __builtin_amdgcn_workitem_id_z();
}
HELPER uint32_t block_number_along(int axis) {
  return axis == 0 ? __builtin_amdgcn_workgroup_id_x() : axis == 1 ? __builtin_amdgcn_workgroup_id_y() : __builtin_amdgcn_workgroup_id_z();
}
HELPER uint32_t block_size_along(int axis) { return ((HiddenArguments *)__builtin_amdgcn_implicitarg_ptr())->block_size[axis]; }
HELPER uint32_t block_count_along(int axis) { return ((HiddenArguments *)__builtin_amdgcn_implicitarg_ptr())->block_count[axis]; }

HELPER uint32_t warp_size(void) { return __builtin_amdgcn_wavefrontsize(); }
HELPER uint32_t block_thread(void) { return block_thread_along(0); }
HELPER uint32_t block_size(void) { return block_size_along(0); }
HELPER uint32_t block_number(void) { return block_number_along(0); }
HELPER uint32_t block_count(void) { return block_count_along(0); }

HELPER void block_barrier_anywhere(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
HELPER void block_barrier(void) { block_barrier_anywhere(); }
HELPER bool try_barrier_of_first(uint32_t threads) { return false; }

HELPER void warp_barrier(Lanes lanes) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}
HELPER uint32_t same_in_all_lanes(uint32_t value) { return __builtin_amdgcn_readfirstlane(value); }
HELPER Lanes active_lanes(void) { return __builtin_amdgcn_read_exec(); }

// The builtin that clang offers for this needs the warp's size when it is compiled.
Lanes ballot(bool holds) __asm__("llvm.amdgcn.ballot.i64");
HELPER Lanes lanes_where(Lanes lanes, bool holds) { return lanes & ballot(holds); }

HELPER uint32_t from_higher_lane(Lanes lanes, uint32_t value, uint32_t distance, uint32_t width) {
  uint32_t own = __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0));
  return __builtin_amdgcn_ds_bpermute(4 * ((own & (width - 1)) + distance < width ? own + distance : own), value);
}

HELPER void block_fence(void) { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup"); }
HELPER void device_fence(void) { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent"); }
HELPER void system_fence(void) { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, ""); }
HELPER void pause(void) { __builtin_amdgcn_s_sleep(1); }

HELPER void *untraceable(void *pointer) {
  __asm__ volatile("" : "+v"(pointer));
  return pointer;
}

HELPER uint32_t dynamic_shared_bytes(void) {
  enum { GROUP_SEGMENT_SIZE = 7 }; // a word of the dispatch packet
  return ((const __attribute__((address_space(4))) uint32_t *)__builtin_amdgcn_dispatch_ptr())[GROUP_SEGMENT_SIZE] - __builtin_amdgcn_groupstaticsize();
}

typedef const __attribute__((address_space(0))) void *Flat;
HELPER bool is_in_block(const void *address) { return __builtin_amdgcn_is_shared((Flat)address); }
HELPER bool is_on_a_stack(const void *address) { return __builtin_amdgcn_is_private((Flat)address); }

HELPER uint64_t clock_ticks(void) { return __builtin_readsteadycounter(); }
