// How a CPU device starts a flang kernel. Such a kernel, like a GPU's, does not create its teams: it
// expects to be entered once by each. It is known by its symbol <kernel>_kernel_environment.
#pragma once
#include <stdint.h>

typedef struct {
  const struct KernelEnvironment *environment; // that symbol
  void (*enter)(void *context);                // calls the kernel with its arguments
  void *context;
  int32_t teams, thread_limit; // zero if the construct leaves them open
  uint64_t trip_count;         // zero if unknown
} League;

// The image exports this (devicelib/flang.c). It returns when all teams have finished.
void ferry_run_league(const League *league);
