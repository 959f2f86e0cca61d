// The start and end of a kernel, and what LLVM's OpenMP optimizer asks of the hardware.
#include "team.h"

// The compiler writes one for each kernel, and the optimizer changes it.
typedef struct {
  bool needs_worker_loop, may_nest;
  uint8_t mode;
} KernelEnvironment;

// The optimizer may give a kernel its own loop for workers. That loop takes each thread whose result is below
// the optimizer's count of workers, which is the thread limit's and not this launch's.
enum : int32_t { RUN_USER_CODE = -1, WORK = INT32_MIN, LEAVE = INT32_MAX };

// `ferry cc` passes this if the kernel is one combined loop with no reduction, and its serial code asks nothing
// of the team. The state then never changes, and no thread has to wait for another.
#define ONLY_A_LOOP ((Launch *)1)

INLINE int32_t __kmpc_target_init(const KernelEnvironment *kernel, Launch *given) {
  mode = kernel->mode, may_nest = kernel->may_nest, launch = given;
  in_region = given == ONLY_A_LOOP;
  if (!in_region) some_members = is_spmd() ? ALL : 1;
  wanted_threads = 0, wanted_schedule = (Schedule){};
  if (may_nest) inner_regions[block_thread()] = 0;
  start_barriers(), start_locals(), start_loops(), start_tasks();
  if (is_spmd()) return RUN_USER_CODE;

  block_barrier();
  // The main warp must branch as a whole. LLVM 19 may let a warp with no active lane run into the workers' barrier.
  if (same_in_all_lanes(warp()) == main_thread() / warp_size()) return lane() == 0 ? RUN_USER_CODE : LEAVE;
  if (block_thread() >= workers()) return LEAVE;
  if (kernel->needs_worker_loop) serve_regions();
  return WORK;
}

INLINE void __ferry_end_kernel(void) {
  if (!is_spmd()) dismiss_workers();
}

// The optimizer changes only the kernels that end by this name.
INLINE void __kmpc_target_deinit(void) { __ferry_end_kernel(); }

INLINE int8_t __kmpc_is_spmd_exec_mode(void) { return is_spmd(); }
INLINE int32_t __kmpc_global_thread_num(void *location) { return 0; } // no entry point reads it
INLINE uint32_t __kmpc_get_hardware_thread_id_in_block(void) { return own_number(); }
INLINE uint32_t __kmpc_get_hardware_num_threads_in_block(void) { return block_size(); }
INLINE uint32_t __kmpc_get_warp_size(void) { return warp_size(); }

// In place of the block's size, which the optimizer takes to be the kernel's greatest.
INLINE uint32_t __ferry_thread_limit(void) { return thread_limit(); }

#include "lookup.h"
