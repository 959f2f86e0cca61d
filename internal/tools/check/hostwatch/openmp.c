// The host's OpenMP calls that order its threads and its target tasks.
#define _GNU_SOURCE
#include "openmp.h"

#include <stdarg.h>
#include <string.h>

#include "../../../device/cpu/kernel.h"
#include "../../../host/libomp/libomp.h"
#include "../../../host/process/process.h"
#include "_cgo_export.h"
#include "marks.h"

typedef struct {
  uint64_t region, phase;
  int level;
} membership;

static __thread membership member;
static __thread kmp_task *target_task; // the last one that the thread has made
static __thread bool is_in_target_task, has_tasks;
static __thread bool libomp_has_dependences; // so a new task may have to wait for one that has not run

static bool is_followed(void) { return libomp.omp_get_level && libomp.omp_get_level() == member.level && !libomp.omp_in_explicit_task(); }

host_position host_locate(void) {
  bool is_alone = member.region && !watched_thread.has_synced && is_followed();
  return (host_position){is_alone ? member.region : 0, member.phase, (uintptr_t)&member, is_in_target_task};
}

static void await_all(void) {
  if (has_tasks && !process_forked) process_enter(), ferryTasksAwaited((uintptr_t)&member, 0, -1);
  has_tasks = false;
}

static void await_predecessors(int32_t count, kmp_dependence *list) {
  if (has_tasks && !process_forked) process_enter(), ferryTasksAwaited((uintptr_t)&member, (uintptr_t)list, count);
}

typedef struct {
  uint64_t region;
  cpu_call body;
} parallel_region;

static void run_member(int32_t *thread, int32_t *bound_thread, const parallel_region *region) {
  membership outer = member;
  member = (membership){region->region, 0, libomp.omp_get_level()}, watched_thread.has_synced = false;
  cpu_call body;
  memcpy(&body, &region->body, offsetof(cpu_call, arguments[region->body.count]));
  body.arguments[0] = (uintptr_t)thread, body.arguments[1] = (uintptr_t)bound_thread;
  cpu_enter(&body);
  await_all();
  member = outer, watched_thread.has_synced = true;
}

static void fork_call(void *site, int32_t count, void *function, ...) {
  static _Atomic uint64_t regions;
  parallel_region region;
  region.region = ++regions, region.body.function = (uintptr_t)function, region.body.count = count + 2;
  va_list captured;
  va_start(captured, function);
  for (int i = 2; i < count + 2 && i < CPU_MAX_ARGUMENTS; i++) region.body.arguments[i] = va_arg(captured, uint64_t);
  va_end(captured);
  libomp.__kmpc_fork_call(site, 1, run_member, &region);
}

static void barrier(void *site, int32_t thread) {
  await_all();
  libomp.__kmpc_barrier(site, thread);
  if (is_followed()) member.phase++, watched_thread.has_synced = libomp_has_dependences = false;
}

static kmp_task *allocate_target_task(void *site, int32_t thread, int32_t flags, size_t size, size_t shareds, kmp_routine routine) {
  return target_task = libomp.__kmpc_omp_task_alloc(site, thread, flags, size, shareds, routine);
}

// run_at_once runs a target task whose predecessors have all run. To the checker it then lasts until the program waits for it.
static bool run_at_once(void *site, int32_t thread, kmp_task *task, int32_t count, kmp_dependence *list) {
  bool is_target = task == target_task;
  target_task = NULL;
  if (!is_target || process_forked || (count && libomp_has_dependences) || !is_followed()) return false;
  process_enter(), ferryTaskBegun((uintptr_t)&member, (uintptr_t)list, count);
  has_tasks = is_in_target_task = watched_thread.is_unwatched = true; // under a false if clause, it runs the region itself
  libomp.__kmpc_omp_task_begin_if0(site, thread, task);
  task->routine(thread, task);
  libomp.__kmpc_omp_task_complete_if0(site, thread, task);
  is_in_target_task = watched_thread.is_unwatched = false;
  ferryTaskEnded((uintptr_t)&member);
  return true;
}

static int32_t submit(void *site, int32_t thread, kmp_task *task) {
  return run_at_once(site, thread, task, 0, NULL) ? 0 : libomp.__kmpc_omp_task(site, thread, task);
}

static int32_t submit_with_dependences(void *site, int32_t thread, kmp_task *task, int32_t count, kmp_dependence *list,
                                       int32_t other_count, kmp_dependence *others) {
  if (run_at_once(site, thread, task, count, list)) return 0;
  await_predecessors(count, list);
  libomp_has_dependences = true;
  return libomp.__kmpc_omp_task_with_deps(site, thread, task, count, list, other_count, others);
}

static void wait_for_dependences(void *site, int32_t thread, int32_t count, kmp_dependence *list, int32_t other_count, kmp_dependence *others) {
  await_predecessors(count, list);
  watched_thread.has_synced = true;
  libomp.__kmpc_omp_wait_deps(site, thread, count, list, other_count, others);
}

// The rest take at most eight words, and go on to whatever the program would have called.
typedef uintptr_t word;
#define PASSING(name, action)                                                                      \
  static word (*real_##name)(word, word, word, word, word, word, word, word);                      \
  static word watched_##name(word a, word b, word c, word d, word e, word f, word g, word h) {     \
    action;                                                                                        \
    word result = real_##name(a, b, c, d, e, f, g, h);                                             \
    return watched_thread.has_synced = true, result;                                               \
  }

#define ENDING_TASKS(F) F(__kmpc_omp_taskwait) F(__kmpc_end_taskgroup) F(__kmpc_cancel_barrier) F(__kmpc_copyprivate) F(__kmpc_reduce)
#define ORDERING_THREADS(F)                                                                        \
  F(__kmpc_critical) F(__kmpc_critical_with_hint) F(__kmpc_ordered) F(__kmpc_flush) F(__kmpc_reduce_nowait) F(__kmpc_doacross_wait) \
  F(omp_set_lock) F(omp_test_lock) F(omp_set_nest_lock) F(omp_test_nest_lock) F(pthread_mutex_lock) F(pthread_mutex_trylock) \
  F(pthread_rwlock_rdlock) F(pthread_rwlock_wrlock) F(pthread_spin_lock) F(pthread_barrier_wait) F(pthread_join) F(pthread_once) \
  F(sem_wait) F(sem_trywait) F(sem_timedwait) F(__cxa_guard_acquire)

#define ENDS_TASKS(name) PASSING(name, await_all())
#define ORDERS_THREADS(name) PASSING(name, )
ENDING_TASKS(ENDS_TASKS)
ORDERING_THREADS(ORDERS_THREADS)

typedef struct {
  int32_t count, other_count;
  kmp_dependence *list;
} dependence_pack;

static void await_pack(const dependence_pack *pack) {
  if (pack) await_predecessors(pack->count, pack->list);
}

// An interop construct waits for the tasks that its depend clauses name.
PASSING(__tgt_interop_init, await_predecessors(f, (void *)g))
PASSING(__tgt_interop_use, await_predecessors(e, (void *)f))
PASSING(__tgt_interop_destroy, await_predecessors(e, (void *)f))
PASSING(__tgt_interop_get, await_pack((void *)g))
PASSING(__tgt_interop_use60, await_pack((void *)d))
PASSING(__tgt_interop_release, await_pack((void *)d))

const host_hook *host_openmp_hooks(void) {
#define HOOK(name) {#name, watched_##name, (void **)&real_##name},
  static const host_hook hooks[] = {
      {"__kmpc_fork_call", fork_call},
      {"__kmpc_barrier", barrier},
      {"__kmpc_omp_target_task_alloc", allocate_target_task},
      {"__kmpc_omp_task", submit},
      {"__kmpc_omp_task_with_deps", submit_with_dependences},
      {"__kmpc_omp_wait_deps", wait_for_dependences},
      {"__kmpc_omp_taskwait_deps_51", wait_for_dependences},
      HOOK(__tgt_interop_init) HOOK(__tgt_interop_use) HOOK(__tgt_interop_destroy)
      HOOK(__tgt_interop_get) HOOK(__tgt_interop_use60) HOOK(__tgt_interop_release)
      ENDING_TASKS(HOOK) ORDERING_THREADS(HOOK){0},
  };
  return hooks;
}
