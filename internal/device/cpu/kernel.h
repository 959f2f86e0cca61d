#pragma once
#include <semaphore.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { CPU_MAX_DEVICES = 64, CPU_MAX_ARGUMENTS = 1024 };

// What a teams construct gets where it has no clause. Zero leaves that to libomp.
typedef struct {
  int32_t teams, thread_limit;
} cpu_defaults;

typedef struct {
  uintptr_t function;
  uint32_t device; // 0 in a process that has only one
  cpu_defaults defaults;
  uint32_t count, thread_limit;
  bool is_kernel;
  int default_threads; // 0 keeps the caller's
  struct {             // for a kernel that does not create its own teams; see league.h
    uintptr_t run, environment;
    uint32_t teams, thread_limit;
    uint64_t trip_count;
  } league;
  uint64_t arguments[CPU_MAX_ARGUMENTS];
} cpu_call;

// A runner is a thread that is outside every parallel region, as a kernel's first thread must be.
typedef struct {
  sem_t wanted, finished;
  cpu_call *call;
} cpu_runner;

// cpu_enter calls a cpu_call's function with its arguments, and does nothing else.
void cpu_enter(void *call);
// cpu_enter_kernel is cpu_enter for a call that may be of a kernel.
void cpu_enter_kernel(void *call);
// cpu_share returns the caller's share of the processors, or 0 outside every parallel region.
int cpu_share(void);
// cpu_run_here returns cpu_share, and runs the call if that is 0.
int cpu_run_here(cpu_call *);
int cpu_start_runner(cpu_runner *, size_t stack_bytes);
void cpu_run_on(cpu_runner *, cpu_call *);

// cpu_push_num_teams returns a __kmpc_push_num_teams that keeps a team within its caller's share.
uintptr_t cpu_push_num_teams(void);

// cpu_adopt_defaults makes a call's defaults those of its device, which the next three use.
void cpu_adopt_defaults(const cpu_call *);
int cpu_max_teams(int device);
int cpu_teams_thread_limit(int device);
// cpu_push_with_defaults is __kmpc_push_num_teams for the kernel that the thread runs.
void cpu_push_with_defaults(void *site, int32_t gtid, int32_t teams, int32_t limit);

// These return a device's omp_get_max_teams and omp_get_teams_thread_limit.
uintptr_t cpu_max_teams_of(int device);
uintptr_t cpu_teams_thread_limit_of(int device);

// cpu_constant returns a function that returns number.
uintptr_t cpu_constant(int number);
