#include "task.h"

#include <sched.h>

#include "../../../host/process/process.h"
#include "_cgo_export.h"

static __thread kmp_task *created, *examined, *running, *early;
static __thread bool yielding;

enum { IN = 0x1, IN_OUT = 0x3, MUTUALLY_EXCLUSIVE = 0x4 };

static target_task *trailer(kmp_task *task) { return (target_task *)((char *)task + task->spare); }

static void run_routine(int32_t gtid, kmp_task *task) {
  kmp_task *outer = running;
  running = task;
  trailer(task)->routine(gtid, task);
  running = outer;
}

// While a task has an async handle, libomp queues it again, and polls __tgt_target_nowait_query in
// place of running it. Each turn in its queue costs a system call, which work that is done can spare.
static int32_t run(int32_t gtid, kmp_task *task) {
  target_task *own = trailer(task);
  if (task == examined) examined = NULL, own->examining = false;
  while (own->examining) sched_yield();
  if (!own->record) run_routine(gtid, task);
  else if (process_enter(), ferryEndIfSucceeded(own->record)) return 0;
  if (own->record) *libomp.__kmpc_omp_get_target_async_handle_ptr(gtid) = (void *)own->record;
  return 0;
}

static bool may_defer(void) {
  static _Atomic int answer = -1;
  if (process_forked) return false;
  if (answer < 0) process_enter(), answer = !libomp.omp_get_cancellation() && ferryHasQueues();
  return answer && !libomp.omp_in_final();
}

// An ordinary task takes the place of one for libomp's hidden helper threads. Marked detachable,
// it can outlive its routine even in serial code.
static kmp_task *allocate(void *site, int32_t gtid, int32_t flags, size_t size, size_t shareds,
                          kmp_routine routine, int64_t device) {
  flags &= ~KMP_TIED;
  if (!may_defer() || size > INT32_MAX) return libomp.__kmpc_omp_task_alloc(site, gtid, flags, size, shareds, routine);
  size = (size + 15) & ~(size_t)15;
  flags |= KMP_DETACHABLE | KMP_RUN_AT_ONCE;
  kmp_task *task = libomp.__kmpc_omp_task_alloc(site, gtid, flags, size + sizeof(target_task), shareds, run);
  task->spare = size;
  *trailer(task) = (target_task){.routine = routine, .device = device};
  return created = task;
}

static void run_early(int32_t gtid, kmp_task *task) {
  kmp_task *scope = libomp_begin_scope(gtid);
  early = task;
  run_routine(gtid, task);
  early = NULL;
  libomp_end_scope(gtid, scope);
}

static int32_t submit(void *site, int32_t gtid, kmp_task *task, int32_t count, kmp_dependence *list,
                      int32_t other_count, kmp_dependence *others) {
  if (task != created || task->routine != run)
    return libomp.__kmpc_omp_task_with_deps(site, gtid, task, count, list, other_count, others);
  // libomp takes no mutex for a task that runs at once, so such tasks are put in order.
  for (int32_t i = 0; i < count; i++)
    if (list[i].kind == MUTUALLY_EXCLUSIVE) list[i].kind = IN_OUT;
  target_task *own = trailer(task);
  kmp_task *outer = examined;
  examined = task, own->examining = true;
  int32_t status = libomp.__kmpc_omp_task_with_deps(site, gtid, task, count, list, other_count, others);
  if (examined == task) {
    int device = own->device == -1 ? libomp.omp_get_default_device() : own->device;
    process_enter();
    if (ferryMayStartEarly(gtid, (uintptr_t)own->routine, (uintptr_t)libomp.__kmpc_task_get_depnode(task), device))
      run_early(gtid, task);
    own->examining = false;
  }
  examined = outer;
  return status;
}

uintptr_t target_task_hook(int which) { return which ? (uintptr_t)submit : (uintptr_t)allocate; }

running_task target_task_running(void) {
  if (!running) return (running_task){0};
  kmp_task *task = running;
  running = NULL; // whatever the construct goes on to call is not the task's own construct
  return (running_task){trailer(task), (uintptr_t)trailer(task)->routine,
                        (uintptr_t)libomp.__kmpc_task_get_depnode(task), libomp.__kmpc_global_thread_num(NULL),
                        task == early};
}

void target_task_yield(void) {
  if (yielding) return;
  yielding = true;
  libomp.__kmpc_omp_taskyield(NULL, libomp.__kmpc_global_thread_num(NULL), 0);
  yielding = false;
}

static int32_t run_spawned(int32_t gtid, kmp_task *task) {
  process_enter();
  ferryRunSpawned(*(uintptr_t *)task->shareds);
  return 0;
}

void target_task_spawn(uintptr_t work, int32_t count, uintptr_t dependences) {
  int32_t gtid = libomp.__kmpc_global_thread_num(NULL);
  kmp_task *task = allocate(NULL, gtid, 0, sizeof *task, sizeof work, run_spawned, -1);
  *(uintptr_t *)task->shareds = work;
  submit(NULL, gtid, task, count, (kmp_dependence *)dependences, 0, NULL);
}

static int32_t do_nothing(int32_t gtid, kmp_task *task) { return 0; }

probe_task target_task_probe(int32_t gtid, unsigned reads, unsigned writes) {
  static char variables[2];
  kmp_dependence list[sizeof variables];
  int32_t count = 0;
  for (size_t i = 0; i < sizeof variables; i++)
    if ((reads | writes) >> i & 1) list[count++] = (kmp_dependence){(uintptr_t)&variables[i], 1, writes >> i & 1 ? IN_OUT : IN};
  int32_t flags = KMP_TIED | KMP_DETACHABLE | KMP_RUN_AT_ONCE;
  kmp_task *task = libomp.__kmpc_omp_task_alloc(NULL, gtid, flags, sizeof *task, 0, do_nothing);
  void *event = libomp.__kmpc_task_allow_completion_event(NULL, gtid, task);
  libomp.__kmpc_omp_task_with_deps(NULL, gtid, task, count, list, 0, NULL);
  return (probe_task){(uintptr_t)task, (uintptr_t)libomp.__kmpc_task_get_depnode(task), (uintptr_t)event};
}

uintptr_t target_task_probe_successors(uintptr_t task) { return (uintptr_t)libomp.__kmpc_task_get_successors((kmp_task *)task); }

void target_task_probe_finish(uintptr_t event) { libomp.omp_fulfill_event((void *)event); }
