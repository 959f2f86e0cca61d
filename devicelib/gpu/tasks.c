// Tasks. Each runs at once on the thread that made it, so every dependence is met and every wait is over.
#include "team.h"

typedef struct Task Task;
typedef int32_t TaskFunction(int32_t thread, Task *);

// The start of what the compiler lays out. The task's private variables follow.
struct Task {
  void *shared_variables;
  TaskFunction *body;
  int32_t part;
  TaskFunction *destroy_privates;
};

enum { FINAL = 2, HAS_DESTRUCTORS = 8 }; // the compiler's flags
enum { EXPLICIT = 1 };                   // and FINAL: what a thread is running

// It lies just before the task.
typedef struct __attribute__((aligned(16))) {
  size_t bytes;
  int32_t flags;
  uint8_t outer_state;
  bool is_running;
} TaskHeader;

static SHARED uint8_t task_state[MOST_THREADS];

HELPER void start_tasks(void) { task_state[block_thread()] = 0; }

int omp_in_final(void) { return (task_state[block_thread()] & FINAL) != 0; }
int omp_in_explicit_task(void) { return task_state[block_thread()] & EXPLICIT; }

static TaskHeader *header_of(Task *task) { return (TaskHeader *)task - 1; }

static Task *new_task(size_t bytes, int32_t flags) {
  TaskHeader *header = __kmpc_alloc_shared(sizeof *header + bytes);
  *header = (TaskHeader){.bytes = bytes, .flags = flags};
  return (Task *)(header + 1);
}

static void end_task(Task *task) {
  TaskHeader *header = header_of(task);
  if (header->flags & HAS_DESTRUCTORS) task->destroy_privates(0, task);
  __kmpc_free_shared(header, sizeof *header + header->bytes);
}

Task *__kmpc_omp_task_alloc(void *location, int32_t thread, int32_t flags, size_t task_bytes, size_t shared_bytes, TaskFunction body) {
  task_bytes = aligned_up(task_bytes, sizeof(void *));
  Task *task = new_task(task_bytes + shared_bytes, flags);
  task->shared_variables = (char *)task + task_bytes, task->body = body, task->part = 0;
  return task;
}

void __kmpc_omp_task_begin_if0(void *location, int32_t thread, Task *task) {
  TaskHeader *header = header_of(task);
  header->outer_state = task_state[block_thread()], header->is_running = true;
  task_state[block_thread()] |= EXPLICIT | (header->flags & FINAL);
}

void __kmpc_omp_task_complete_if0(void *location, int32_t thread, Task *task) {
  task_state[block_thread()] = header_of(task)->outer_state;
  end_task(task);
}

// An untied task starts itself again for each of its parts.
int32_t __kmpc_omp_task(void *location, int32_t thread, Task *task) {
  bool is_first_part = !header_of(task)->is_running;
  if (is_first_part) __kmpc_omp_task_begin_if0(location, thread, task);
  task->body(thread, task);
  if (is_first_part) __kmpc_omp_task_complete_if0(location, thread, task);
  return 0;
}

int32_t __kmpc_omp_task_with_deps(void *location, int32_t thread, Task *task, int32_t count, void *list, int32_t more, void *others) {
  return __kmpc_omp_task(location, thread, task);
}

typedef void Duplicate(Task *to, Task *from, int32_t has_last);
enum { BY_GRAIN = 1, BY_COUNT = 2 };

// The bounds lie in the task, which is only a pattern for those that run.
void __kmpc_taskloop_5(void *location, int32_t thread, Task *pattern, int32_t condition, uint64_t *low, uint64_t *high, int64_t step,
                       int32_t no_group, int32_t split, uint64_t amount, int32_t is_strict, Duplicate duplicate) {
  uint64_t first = *low, trips = (int64_t)(*high - first + step) / step, tasks = 1;
  bool is_exact = split == BY_GRAIN && is_strict;
  if (split == BY_COUNT) tasks = MIN(amount, trips);
  if (split == BY_GRAIN) tasks = MAX((trips + (is_exact ? amount - 1 : 0)) / amount, 1);
  TaskHeader *header = header_of(pattern);
  for (uint64_t i = 0, left = trips; (int64_t)left > 0; i++) {
    uint64_t size = is_exact ? MIN(amount, left) : trips / tasks + (i < trips % tasks);
    Task *task = new_task(header->bytes, header->flags);
    __builtin_memcpy(task, pattern, header->bytes);
    *(uint64_t *)((char *)task + ((char *)low - (char *)pattern)) = first;
    *(uint64_t *)((char *)task + ((char *)high - (char *)pattern)) = first + (size - 1) * step;
    first += size * step, left -= size;
    if (duplicate) duplicate(task, pattern, left == 0);
    __kmpc_omp_task(location, thread, task);
  }
  end_task(pattern);
}

void __kmpc_taskloop(void *location, int32_t thread, Task *pattern, int32_t condition, uint64_t *low, uint64_t *high, int64_t step,
                     int32_t no_group, int32_t split, uint64_t amount, Duplicate duplicate) {
  __kmpc_taskloop_5(location, thread, pattern, condition, low, high, step, no_group, split, amount, false, duplicate);
}

// A thread's tasks never overlap, so they add straight into the variable that the thread has.
void *__kmpc_taskred_init(int32_t thread, int32_t count, void *items) { return NULL; }
void *__kmpc_taskred_modifier_init(void *location, int32_t thread, int32_t is_worksharing, int32_t count, void *items) { return NULL; }
void __kmpc_task_reduction_modifier_fini(void *location, int32_t thread, int32_t is_worksharing) {}
void *__kmpc_task_reduction_get_th_data(int32_t thread, void *group, void *item) { return item; }

void __kmpc_taskgroup(void *location, int32_t thread) {}
void __kmpc_end_taskgroup(void *location, int32_t thread) {}
int32_t __kmpc_omp_taskwait(void *location, int32_t thread) { return 0; }
int32_t __kmpc_omp_taskyield(void *location, int32_t thread, int32_t part) { return 0; }
void __kmpc_omp_wait_deps(void *location, int32_t thread, int32_t count, void *list, int32_t more, void *others) {}
void __kmpc_omp_taskwait_deps_51(void *location, int32_t thread, int32_t count, void *list, int32_t more, void *others, int32_t no_wait) {}
int32_t __kmpc_omp_reg_task_with_affinity(void *location, int32_t thread, Task *task, int32_t count, void *list) { return 0; }
