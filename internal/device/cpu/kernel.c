#define _GNU_SOURCE
#include "kernel.h"

#include <pthread.h>
#include <sched.h>
#include <sys/param.h>

#include "../../host/libomp/libomp.h"
#include "league.h"

// The calling convention passes six integers in registers and a large struct on the stack, just
// where further integer arguments go. A function ignores arguments past its own.
#define CALL_WITH(capacity, function, first, a)                                                    \
  do {                                                                                             \
    typedef struct {                                                                               \
      uint64_t words[capacity - 6];                                                                \
    } rest;                                                                                        \
    typedef uint64_t word;                                                                         \
    ((void (*)(word, word, word, word, word, word, rest))function)(first, a[1], a[2], a[3], a[4],  \
                                                                   a[5], *(rest *)(a + 6));        \
  } while (0)

static void enter(const cpu_call *call, uint64_t first) {
  if (call->count <= 24)
    CALL_WITH(24, call->function, first, call->arguments);
  else
    CALL_WITH(CPU_MAX_ARGUMENTS, call->function, first, call->arguments);
}

void cpu_enter(void *call) { enter(call, ((cpu_call *)call)->arguments[0]); }

// A kernel from clang 23 takes only a list of its arguments' addresses. In an earlier kernel that place is the launch
// environment's, which only a GPU reads. So one call suits both.
void cpu_enter_kernel(void *context) {
  cpu_call *call = context;
  if (!call->is_kernel) return cpu_enter(call);
  uint64_t values[call->count + 1], *addresses[call->count + 1]; // the checker lets a kernel read its stack
  for (uint32_t i = 0; i < call->count; i++) values[i] = call->arguments[i], addresses[i] = &values[i];
  enter(call, (uintptr_t)addresses);
}

static void invoke(cpu_call *call) {
  if (!call->league.run) return cpu_enter_kernel(call);
  League league = {(void *)call->league.environment, cpu_enter_kernel, call, call->league.teams, call->league.thread_limit,
                   call->league.trip_count};
  ((void (*)(const League *))call->league.run)(&league);
}

static cpu_defaults device_defaults[CPU_MAX_DEVICES];
static __thread int running_device;

// They change only while no kernel is starting, so launches from many threads write nothing.
void cpu_adopt_defaults(const cpu_call *call) {
  cpu_defaults *own = &device_defaults[running_device = call->device];
  if (own->teams != call->defaults.teams || own->thread_limit != call->defaults.thread_limit) *own = call->defaults;
}

int cpu_max_teams(int device) { return device_defaults[device].teams ?: libomp.omp_get_max_teams(); }
int cpu_teams_thread_limit(int device) { return device_defaults[device].thread_limit ?: libomp.omp_get_teams_thread_limit(); }

// Libomp applies a limit that it has itself. It takes any other for a clause, and warns if there are too few processors.
void cpu_push_with_defaults(void *site, int32_t gtid, int32_t teams, int32_t limit) {
  if (!teams) teams = device_defaults[running_device].teams;
  int32_t wanted = cpu_teams_thread_limit(running_device);
  if (!limit && wanted != libomp.omp_get_teams_thread_limit())
    limit = MIN(wanted, MAX(libomp.omp_get_num_procs() / MAX(teams ?: libomp.omp_get_max_teams(), 1), 1));
  libomp.__kmpc_push_num_teams(site, gtid, teams, limit);
}

static __thread int share; // of the processors, for a kernel from a parallel region; otherwise 0

// Clauses that were chosen for a GPU, and libomp's defaults, would give every host thread's kernel
// all the processors. Libomp itself starts no more teams than there are, so such a number is never met.
static void push_num_teams(void *site, int32_t gtid, int32_t teams, int32_t limit) {
  if (share) {
    if (teams > libomp.omp_get_num_procs()) teams = share;
    int32_t league = teams ? teams : cpu_max_teams(running_device);
    if (!limit) limit = cpu_teams_thread_limit(running_device);
    if (!limit) limit = MAX(share / MAX(league, 1), 1);
    if (limit > share) limit = share;
  }
  cpu_push_with_defaults(site, gtid, teams, limit);
}

uintptr_t cpu_push_num_teams(void) { return (uintptr_t)push_num_teams; }

static void run(cpu_call *call) {
  share = call->default_threads;
  cpu_adopt_defaults(call);
  if (!libomp.omp_get_level) return invoke(call);
  int32_t gtid = libomp.__kmpc_global_thread_num(NULL);
  kmp_task *scope = libomp_begin_scope(gtid);
  if (call->default_threads) libomp.omp_set_num_threads(call->default_threads);
  if (call->thread_limit) libomp.__kmpc_set_thread_limit(NULL, gtid, call->thread_limit);
  // Clang makes no such call for a teams construct that has no clause.
  int has_defaults = call->defaults.teams || call->defaults.thread_limit;
  if (!call->league.run && !call->league.teams && (has_defaults || (share && !call->league.thread_limit)))
    push_num_teams(NULL, gtid, 0, 0);
  invoke(call);
  libomp_end_scope(gtid, scope);
}

int cpu_share(void) {
  if (!libomp.omp_get_level || libomp.omp_get_level() == 0) return 0;
  int threads = 1;
  for (int level = libomp.omp_get_level(); level > 0; level--) threads *= libomp.omp_get_team_size(level);
  return (libomp.omp_get_num_procs() + threads - 1) / threads;
}

int cpu_run_here(cpu_call *call) {
  int share = cpu_share();
  if (!share) run(call);
  return share;
}

// A short kernel ends sooner than a sleeping thread wakes.
static void take(sem_t *semaphore) {
  for (int turn = 0; turn < 64; turn++, sched_yield())
    if (!sem_trywait(semaphore)) return;
  while (sem_wait(semaphore)) {
  }
}

static void *serve(void *argument) {
  for (cpu_runner *runner = argument;; sem_post(&runner->finished)) {
    take(&runner->wanted);
    run(runner->call);
  }
  return NULL;
}

int cpu_start_runner(cpu_runner *runner, size_t stack_bytes) {
  pthread_t thread;
  pthread_attr_t attributes;
  sem_init(&runner->wanted, 0, 0);
  sem_init(&runner->finished, 0, 0);
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  size_t usual;
  pthread_attr_getstacksize(&attributes, &usual);
  if (stack_bytes > usual) pthread_attr_setstacksize(&attributes, stack_bytes);
  int error = pthread_create(&thread, &attributes, serve, runner);
  pthread_attr_destroy(&attributes);
  return error;
}

void cpu_run_on(cpu_runner *runner, cpu_call *call) {
  runner->call = call;
  sem_post(&runner->wanted);
  take(&runner->finished);
}

#define FUNCTIONS(high, low)                                                                       \
  static int constant_##high##low(void) { return 8 * high + low; }                                 \
  static int teams_##high##low(void) { return cpu_max_teams(8 * high + low); }                     \
  static int limit_##high##low(void) { return cpu_teams_thread_limit(8 * high + low); }
#define ADDRESSES(high, low) {constant_##high##low, teams_##high##low, limit_##high##low},
#define EIGHT(F, high) F(high, 0) F(high, 1) F(high, 2) F(high, 3) F(high, 4) F(high, 5) F(high, 6) F(high, 7)
#define EACH(F) EIGHT(F, 0) EIGHT(F, 1) EIGHT(F, 2) EIGHT(F, 3) EIGHT(F, 4) EIGHT(F, 5) EIGHT(F, 6) EIGHT(F, 7)
EACH(FUNCTIONS)

static const struct {
  int (*constant)(void), (*teams)(void), (*limit)(void);
} numbered[CPU_MAX_DEVICES] = {EACH(ADDRESSES)};

uintptr_t cpu_constant(int number) { return (uintptr_t)numbered[number].constant; }
uintptr_t cpu_max_teams_of(int device) { return (uintptr_t)numbered[device].teams; }
uintptr_t cpu_teams_thread_limit_of(int device) { return (uintptr_t)numbered[device].limit; }
