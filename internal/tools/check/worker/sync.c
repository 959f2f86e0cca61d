// Barriers, locks, reductions, and the constructs that one thread runs.
#include <pthread.h>

#include "strand.h"

int checked_omp_get_thread_num(void), checked_omp_get_num_threads(void);

void checked___kmpc_barrier(void) { meet(); }
int32_t checked___kmpc_cancel_barrier(void) { return meet(), false; }
int32_t checked___kmpc_cancel(void) { return false; }
int32_t checked___kmpc_cancellationpoint(void) { return false; }

int32_t checked___kmpc_master(void) { return checked_omp_get_thread_num() == 0; }
int32_t checked___kmpc_masked(void *site, int32_t thread, int32_t filter) { return checked_omp_get_thread_num() == filter; }
// Any thread may run a single. This is not the first, since a program must not count on that.
int32_t checked___kmpc_single(void) { return checked_omp_get_thread_num() == 1 % checked_omp_get_num_threads(); }
void checked___kmpc_end_master(void) {}
void checked___kmpc_end_masked(void) {}
void checked___kmpc_end_single(void) {}

void checked___kmpc_copyprivate(void *site, int32_t thread, size_t size, void *data, void copy(void *to, void *from), int32_t did_it) {
  if (checked_omp_get_num_threads() == 1) return;
  if (did_it) running->group->broadcast = data;
  meet();
  if (!did_it) copy(data, running->group->broadcast);
  meet();
}

// A lock is as large as a pointer, and starts as zero.
typedef struct {
  uint32_t owner, depth;
} lock;

// A strand's record is at the top of its own stack, so this tells the live ones apart.
static uint32_t own_name(void) { return (uintptr_t)running >> 12; }

static int try_lock(lock *l, bool nests, int orders) {
  if (l->depth && !(nests && l->owner == own_name())) return 0;
  l->owner = own_name(), running->locks++;
  note_acquire(orders);
  return ++l->depth;
}

static void take(lock *l, bool nests, int orders) {
  while (!try_lock(l, nests, orders)) give_way();
}

static void release(lock *l) {
  l->depth--, running->locks -= running->locks > 0;
  note_release();
}

void checked___kmpc_critical(void *site, int32_t thread, lock *name) { take(name, false, ORDERS_READS); }
void checked___kmpc_critical_with_hint(void *, int32_t, lock *) __attribute__((alias("checked___kmpc_critical")));
void checked___kmpc_end_critical(void *site, int32_t thread, lock *name) { release(name); }

// A test that fails is usually repeated, and the holder must get its turn meanwhile.
#define LOCKS(kind, nests)                                                                         \
  void checked_omp_init_##kind(lock *l) { *l = (lock){0}; }                                        \
  void checked_omp_init_##kind##_with_hint(lock *l) { *l = (lock){0}; }                            \
  void checked_omp_destroy_##kind(lock *l) {}                                                      \
  void checked_omp_set_##kind(lock *l) { take(l, nests, ORDERS_READS); }                           \
  void checked_omp_unset_##kind(lock *l) { release(l); }                                           \
  int checked_omp_test_##kind(lock *l) { return try_lock(l, nests, ORDERS_READS) ?: (give_way(), 0); }

LOCKS(lock, false)
LOCKS(nest_lock, true)

// Flang's images combine their reductions under a mutex, and its runtime library has others.
int checked_pthread_mutex_lock(lock *l) { return take(l, true, ORDERS_NOTHING), 0; }
int checked_pthread_mutex_trylock(lock *l) { return !try_lock(l, false, ORDERS_NOTHING); }
int checked_pthread_mutex_unlock(lock *l) { return release(l), 0; }

static lock reductions;
enum { COMBINE_NOW = 1 };

int32_t checked___kmpc_reduce_nowait(void) { return take(&reductions, true, ORDERS_NOTHING), COMBINE_NOW; }
int32_t checked___kmpc_reduce(void) __attribute__((alias("checked___kmpc_reduce_nowait")));

void checked___kmpc_end_reduce_nowait(void) {
  reductions.depth--, running->locks--;
  resume_watching();
}

void checked___kmpc_end_reduce(void) { checked___kmpc_end_reduce_nowait(), meet(); }
