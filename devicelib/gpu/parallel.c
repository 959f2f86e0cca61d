// Parallel regions.
#include "team.h"

// A worker's way into a region: it fetches the arguments, and calls the region's body.
typedef void Wrapper(int16_t level, int32_t thread);

static Wrapper *SHARED handed_region; // null when the kernel is over
static void **SHARED handed_arguments;

// A body takes each captured variable as an argument, and a GPU cannot make such a call from a list.
// Only the case that a region needs is left once this is inlined.
#define TYPES_1 , void *
#define TYPES_2 TYPES_1 TYPES_1
#define TYPES_4 TYPES_2 TYPES_2
#define TYPES_8 TYPES_4 TYPES_4
#define TYPES_16 TYPES_8 TYPES_8
#define TYPES_32 TYPES_16 TYPES_16
#define LIST(...) __VA_ARGS__
#define VALUES_1(i) , arguments[i]
#define VALUES_2(i) VALUES_1(i) VALUES_1(i + 1)
#define VALUES_4(i) VALUES_2(i) VALUES_2(i + 2)
#define VALUES_8(i) VALUES_4(i) VALUES_4(i + 4)
#define VALUES_16(i) VALUES_8(i) VALUES_8(i + 8)
#define VALUES_32(i) VALUES_16(i) VALUES_16(i + 16)
#define CASES_1(n, types, values) \
  case n: return ((void (*)(int32_t *, int32_t * LIST types))body)(&thread, &bound_thread LIST values);
#define CASES_2(n, types, values) CASES_1(n, types, values) CASES_1(n + 1, (LIST types TYPES_1), (LIST values VALUES_1(n)))
#define CASES_4(n, types, values) CASES_2(n, types, values) CASES_2(n + 2, (LIST types TYPES_2), (LIST values VALUES_2(n)))
#define CASES_8(n, types, values) CASES_4(n, types, values) CASES_4(n + 4, (LIST types TYPES_4), (LIST values VALUES_4(n)))
#define CASES_16(n, types, values) CASES_8(n, types, values) CASES_8(n + 8, (LIST types TYPES_8), (LIST values VALUES_8(n)))
#define CASES_32(n, types, values) CASES_16(n, types, values) CASES_16(n + 16, (LIST types TYPES_16), (LIST values VALUES_16(n)))

// What `ferry cc` may say in place of proc_bind, which means nothing on a GPU.
enum {
  TAKES_LIST = 1 << 8,   // the body takes the list of its arguments
  WHOLE_KERNEL = 1 << 9, // see ONLY_A_LOOP
};

HELPER bool has(int32_t binding, int32_t flag) { return binding > 0 && binding & flag; }

HELPER void call(void *body, void **arguments, int64_t count, int32_t binding) {
  int32_t thread = 0, bound_thread = 0;
  if (has(binding, TAKES_LIST)) return ((void (*)(int32_t *, int32_t *, void **))body)(&thread, &bound_thread, arguments);
  switch (count) {
    CASES_32(0, (), ())
    CASES_1(32, (TYPES_32), (VALUES_32(0)))
  }
  fail(UNSUPPORTED, "a parallel region with more than 32 variables, in a file that was compiled without Ferry");
}

HELPER void hand_to_workers(Wrapper *wrapper, void **arguments, int64_t count, uint32_t threads) {
  size_t bytes = count * sizeof *arguments;
  void **copy = count ? __kmpc_alloc_shared(bytes) : NULL; // no other thread can read this one's stack
  for (int64_t i = 0; i < count; i++) copy[i] = arguments[i];
  handed_region = wrapper, handed_arguments = copy, in_region = true, some_members = threads;
  block_barrier_anywhere();
  block_barrier_anywhere();
  in_region = false, some_members = 1;
  if (count) __kmpc_free_shared(copy, bytes);
}

INLINE void __kmpc_parallel_51(void *location, int32_t thread, int32_t condition, int32_t asked, int32_t binding, void *body,
                               Wrapper *wrapper, void **arguments, int64_t count) {
  bool is_whole = has(binding, WHOLE_KERNEL), is_inner = !is_whole && may_nest && in_region, spmd = is_whole || is_spmd();
  uint32_t allowed = allowed_threads(condition, asked), threads = count_of(allowed);
  if (is_whole) {
    some_members = allowed;
  } else if (is_inner) {
    inner_regions[own_number()]++;
  } else if (spmd) {
    block_barrier();
    in_region = true, some_members = allowed;
  } else if (threads > 1 && wrapper) { // flang gives none, and leaves the region's variables on the stack
    return hand_to_workers(wrapper, arguments, count, threads);
  } else {
    in_region = true;
  }

  if (is_inner || !spmd || allowed == ALL || block_thread() < allowed) call(body, arguments, count, binding);

  if (is_whole) return;
  if (is_inner) {
    inner_regions[own_number()]--;
  } else if (spmd) {
    block_barrier();
    in_region = false, some_members = ALL;
  } else {
    in_region = false;
  }
}

INLINE void __kmpc_parallel_60(void *location, int32_t thread, int32_t condition, int32_t asked, int32_t binding, void *body,
                               Wrapper *wrapper, void **arguments, int64_t count, int32_t strict) {
  if (strict && condition && asked > (int32_t)(may_nest && in_region ? 1 : thread_limit()))
    fail(FAILED, "num_threads(strict) asks for more threads than the region can have");
  __kmpc_parallel_51(location, thread, condition, asked, binding, body, wrapper, arguments, count);
}

// If the optimizer knew all the callers of these two, it would have them call each body by name before it inlined
// them. A region inside another would then make them recursive. It drops this table in time to inline them.
void *const __ferry_region_starts[] = {__kmpc_parallel_51, __kmpc_parallel_60};

// The optimizer's own loop for workers makes the calls that serve_regions does.
INLINE bool __kmpc_kernel_parallel(Wrapper **region) {
  *region = handed_region;
  return block_thread() < members();
}

INLINE void __kmpc_kernel_end_parallel(void) {}
INLINE void __kmpc_get_shared_variables(void ***arguments) { *arguments = handed_arguments; }

HELPER void serve_regions(void) {
  for (;;) {
    block_barrier_anywhere();
    Wrapper *region;
    bool is_member = __kmpc_kernel_parallel(&region);
    if (!region) return;
    if (is_member) region(0, 0);
    block_barrier_anywhere();
  }
}

HELPER void dismiss_workers(void) {
  handed_region = NULL;
  block_barrier_anywhere();
}

INLINE uint16_t __kmpc_parallel_level(void *location, int32_t thread) { return in_region + nesting(); }

// The launch has applied these clauses, or they mean nothing on a GPU.
INLINE void __kmpc_push_num_teams(void *location, int32_t thread, int32_t teams, int32_t limit) {}
INLINE void __kmpc_push_num_teams_51(void *location, int32_t thread, int32_t least, int32_t most, int32_t limit) {}
INLINE void __kmpc_push_proc_bind(void *location, int32_t thread, int32_t binding) {}
INLINE void __kmpc_set_thread_limit(void *location, int32_t thread, int32_t limit) {}
