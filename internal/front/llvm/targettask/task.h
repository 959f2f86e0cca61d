#pragma once
#include <stdbool.h>

#include "../../../host/libomp/libomp.h"

// What a target task carries after the compiler's own data.
typedef struct {
  kmp_routine routine;
  int64_t device;
  uintptr_t record;       // Go's handle, once the task has started work on a device
  _Atomic bool examining; // its creator is deciding whether to start it early
} target_task;

typedef struct {
  target_task *task; // null outside a task that may be deferred
  uintptr_t routine, node;
  int32_t gtid;
  bool early; // its predecessors have not ended
} running_task;

uintptr_t target_task_hook(int which);
running_task target_task_running(void);
void target_task_yield(void);
void target_task_spawn(uintptr_t work, int32_t count, uintptr_t dependences);

// An empty task that lasts until its event is fulfilled.
typedef struct {
  uintptr_t task, node, event;
} probe_task;

// reads and writes have a bit for each of two variables.
probe_task target_task_probe(int32_t gtid, unsigned reads, unsigned writes);
uintptr_t target_task_probe_successors(uintptr_t task);
void target_task_probe_finish(uintptr_t event);
