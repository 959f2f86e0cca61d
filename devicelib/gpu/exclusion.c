// What one thread does at a time: single, masked, critical and locks.
#include "team.h"

INLINE int32_t __kmpc_single(void *location, int32_t thread) { return thread_number() == 0; }
INLINE int32_t __kmpc_master(void *location, int32_t thread) { return thread_number() == 0; }
INLINE int32_t __kmpc_masked(void *location, int32_t thread, int32_t filter) { return thread_number() == (uint32_t)filter; }
INLINE void __kmpc_end_single(void *location, int32_t thread) {}
INLINE void __kmpc_end_master(void *location, int32_t thread) {}
INLINE void __kmpc_end_masked(void *location, int32_t thread) {}

// `ferry cc` moves the list, and the variables of the construct's own function, off the stack.
void __kmpc_copyprivate(void *location, int32_t thread, size_t bytes, void **list, void copy(void *to, void *from), int32_t is_source) {
  static void **SHARED source;
  if (team_size() == 1) return;
  if (is_source) {
    bool is_hidden = is_on_a_stack(list);
    for (size_t i = 0; i < bytes / sizeof *list; i++) is_hidden |= is_on_a_stack(list[i]);
    if (is_hidden) fail(UNSUPPORTED, "copyprivate of a variable that another function declares");
    source = untraceable(list); // or the optimizer takes it for each reader's own list
  }
  members_barrier();
  if (!is_source) copy(list, source);
  members_barrier();
}

// It fits in omp_lock_t, in omp_nest_lock_t, and in the name of a critical construct.
typedef struct {
  uint32_t holder; // 0 for none
  uint32_t depth;
} Lock;

// Only a million teams apart do two threads have one name, and no GPU runs so many at once.
HELPER uint32_t own_name(void) { return 1u << 31 | block_number() * MOST_THREADS | own_number(); }

// Returns 0 if the thread took the lock, and else its holder.
HELPER uint32_t try_to_take(Lock *lock) {
  lock = untraceable(lock); // the optimizer overlooks what a compare-and-swap reads
  uint32_t holder = 0;
  if (ATOMIC_REPLACE(&lock->holder, &holder, own_name())) device_fence();
  return holder;
}

static void take(Lock *lock) {
  for (uint32_t holder; (holder = try_to_take(lock)); pause()) {
    if (holder == own_name()) fail(FAILED, "a thread waited for a lock that it holds");
    if (LANES_IN_LOCKSTEP && holder / warp_size() == own_name() / warp_size())
      fail(UNSUPPORTED, "a wait for a lock that a thread of the same wavefront holds, which would never end on this GPU");
  }
}

static void give_back(Lock *lock) {
  device_fence();
  ATOMIC_SWAP(&lock->holder, 0);
}

// Around a critical construct, clang has the lanes of a warp take turns by these two.
INLINE Lanes __kmpc_warp_active_thread_mask(void) { return active_lanes(); }
INLINE void __kmpc_syncwarp(Lanes lanes) { warp_barrier(lanes); }

void __kmpc_critical(void *location, int32_t thread, Lock *name) { take(name); }
void __kmpc_critical_with_hint(void *location, int32_t thread, Lock *name, uint32_t hint) { take(name); }
void __kmpc_end_critical(void *location, int32_t thread, Lock *name) { give_back(name); }

void omp_init_lock(Lock *lock) { *lock = (Lock){}; }
void omp_init_lock_with_hint(Lock *lock, int hint) { omp_init_lock(lock); }
void omp_destroy_lock(Lock *lock) {}
void omp_set_lock(Lock *lock) { take(lock); }
void omp_unset_lock(Lock *lock) { give_back(lock); }
int omp_test_lock(Lock *lock) { return !try_to_take(lock); }

void omp_init_nest_lock(Lock *lock) { omp_init_lock(lock); }
void omp_init_nest_lock_with_hint(Lock *lock, int hint) { omp_init_lock(lock); }
void omp_destroy_nest_lock(Lock *lock) {}

void omp_set_nest_lock(Lock *lock) {
  if (ATOMIC_LOAD(&lock->holder) != own_name()) take(lock);
  lock->depth++;
}

void omp_unset_nest_lock(Lock *lock) {
  if (--lock->depth == 0) give_back(lock);
}

int omp_test_nest_lock(Lock *lock) {
  uint32_t holder = try_to_take(lock);
  return holder && holder != own_name() ? 0 : ++lock->depth;
}
