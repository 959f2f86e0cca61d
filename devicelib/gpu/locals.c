// Local variables that other threads may reach. A GPU thread's stack is its own, so they live elsewhere:
// the first thread's in the block's memory while they fit, and the rest on the heap.
#include "team.h"

enum { STACK_BYTES = 2048, STACK_ALIGNMENT = 16 };

static SHARED char stack[STACK_BYTES];
static SHARED uint32_t stack_used;

HELPER void start_locals(void) {
  if (own_number() == 0) stack_used = 0;
}

static void *take_from_heap(size_t bytes) {
  void *memory = malloc(MAX(bytes, 1));
  if (!memory) __ferry_fail_at(LOCALS_DO_NOT_FIT, (Text){}, bytes, NULL, 0);
  return memory;
}

// The optimizer knows these two by name, and turns most calls into ordinary variables if they are not inlined first.
__attribute__((noinline)) void *__kmpc_alloc_shared(size_t bytes) {
  if (own_number() != 0 || bytes == 0 || bytes > STACK_BYTES - stack_used) return take_from_heap(bytes);
  char *memory = (char *)stack + stack_used;
  stack_used += aligned_up(bytes, STACK_ALIGNMENT);
  return memory;
}

__attribute__((noinline)) void __kmpc_free_shared(void *memory, size_t bytes) {
  uintptr_t offset = (uintptr_t)memory - (uintptr_t)(char *)stack;
  if (offset < STACK_BYTES) stack_used = MIN(stack_used, offset);
  else if (!is_in_block(memory) && !is_on_a_stack(memory)) free(memory); // the optimizer may move a variable, and leave this call
}

// On AMD GPUs, `ferry cc` keeps each variable whose size is known only at run time in a slot, through these.
void __ferry_end_local(void **slot) { free(*slot); }

void *__ferry_renew_local(void **slot, int64_t count, int64_t element_bytes) {
  free(*slot);
  return *slot = take_from_heap(MAX(count, 0) * element_bytes);
}

// What ompx_dyn_cgroup_mem and LIBOMPTARGET_SHARED_MEMORY_SIZE ask for.
extern __attribute__((address_space(3), aligned(STACK_ALIGNMENT))) char __ferry_dynamic_shared[];

INLINE void *llvm_omp_target_dynamic_shared_alloc(void) { return (char *)__ferry_dynamic_shared; }
INLINE void *llvm_omp_get_dynamic_shared(void) { return (char *)__ferry_dynamic_shared; }
INLINE void *__kmpc_get_dynamic_shared(void) { return (char *)__ferry_dynamic_shared; }

// The same memory, as dyn_groupprivate asks for it. A launch has none if the clause fell back to null.
enum { OMP_NULL_MEM_SPACE = 0, OMP_CGROUP_MEM_SPACE = 5 };

INLINE size_t omp_get_dyn_gprivate_size(int group) { return dynamic_shared_bytes(); }
INLINE void *omp_get_dyn_gprivate_ptr(size_t offset, int group) { return dynamic_shared_bytes() ? (char *)__ferry_dynamic_shared + offset : NULL; }
INLINE void *omp_get_dyn_gprivate_nofb_ptr(size_t offset, int group) { return omp_get_dyn_gprivate_ptr(offset, group); }
INLINE uintptr_t omp_get_dyn_gprivate_memspace(int group) { return dynamic_shared_bytes() ? OMP_CGROUP_MEM_SPACE : OMP_NULL_MEM_SPACE; }
