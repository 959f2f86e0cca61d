#pragma once
#include <stdbool.h>
#include <stdint.h>

// Where a thread is in the program's parallel regions and tasks.
typedef struct {
  uint64_t region, phase; // 0 if the thread may be ordered with others in ways that are not seen
  uintptr_t thread;
  bool is_in_target_task; // one that the checker follows
} host_position;

host_position host_locate(void);
