// The device runtime for flang's x86-64 images, linked into each by `ferry fortran`.
//
// Flang emits the same calls for every device: those of LLVM's GPU runtime, which has no x86-64 build.
// Here they are put in terms of libomp, which serves the rest of such an image too.
#include <pthread.h>
#include <stdint.h>

#include "../../internal/device/cpu/league.h"

typedef struct {
  int32_t reserved[4];
  const char *source;
} Location;

typedef void Microtask(int32_t *thread, int32_t *bound_thread, void *argument);

int32_t __kmpc_global_thread_num(Location *);
void __kmpc_barrier(Location *, int32_t thread);
void __kmpc_push_num_threads(Location *, int32_t thread, int32_t count);
void __kmpc_push_num_teams(Location *, int32_t thread, int32_t teams, int32_t thread_limit);
void __kmpc_fork_call(Location *, int32_t argument_count, Microtask *, ...);
void __kmpc_fork_teams(Location *, int32_t argument_count, Microtask *, ...);
int omp_get_thread_num(void), omp_get_num_threads(void), omp_get_max_threads(void);
int omp_get_thread_limit(void), omp_get_team_num(void), omp_get_num_teams(void), omp_get_max_teams(void);

int omp_is_initial_device(void) { return 0; }

// Kernels

// The start of a kernel's "_kernel_environment" symbol.
struct KernelEnvironment {
  uint8_t uses_state_machine, may_nest, mode;
  int32_t least_threads, most_threads;
};
enum { MODE_SPMD = 2 };

// On a combined construct, flang 22 gives a thread_limit only in the environment, and only if it is a constant.
static int32_t thread_limit(const League *league) {
  int32_t most = league->environment->most_threads;
  int binds = most > 0 && most < omp_get_max_threads() && (league->thread_limit == 0 || most < league->thread_limit);
  return binds ? most : league->thread_limit;
}

static int32_t league_size(const League *league, int32_t limit) {
  if (league->teams > 0) return league->teams;
  if (omp_get_max_teams() > 0) return omp_get_max_teams();
  // The teams of an SPMD kernel are parallel regions: as few are made as fill the machine.
  uint64_t teams = omp_get_max_threads();
  if (league->environment->mode == MODE_SPMD) teams = limit > 0 ? teams / limit : 1;
  if (league->trip_count && league->trip_count < teams) teams = league->trip_count;
  return teams ? teams : 1;
}

static void enter_team(int32_t *thread, int32_t *bound_thread, void *argument) {
  const League *league = argument;
  league->enter(league->context);
}

__attribute__((visibility("default"))) void ferry_run_league(const League *league) {
  static Location location = {{0, 2, 0, 22}, ";unknown;unknown;0;0;;"};
  int32_t limit = thread_limit(league), teams = league_size(league, limit);
  // The device has applied the limit of a construct that asks for one team, or has none.
  if (league->teams == 1 || (teams == 1 && limit == 0)) return league->enter(league->context);
  // Limits are written for GPUs, and libomp warns of one that is more than a team's share of the machine.
  int32_t most = omp_get_max_threads() > teams ? omp_get_max_threads() / teams : 1;
  if (limit > most) limit = most;
  __kmpc_push_num_teams(&location, __kmpc_global_thread_num(&location), teams, limit);
  __kmpc_fork_teams(&location, 1, enter_team, league);
}

// -1 sends a thread into the user's code. Only each team's first thread enters a kernel.
int32_t __kmpc_target_init(struct KernelEnvironment *environment, void *launch) { return -1; }

// An image that prints has its own copy of Fortran's input and output library, with its own buffers.
__attribute__((weak)) void *_FortranAioBeginFlush(int unit, const char *file, int line);
__attribute__((weak)) int _FortranAioEndIoStatement(void *statement);

void __kmpc_target_deinit(void) {
  enum { STANDARD_OUTPUT = 6 };
  if (!_FortranAioBeginFlush || !_FortranAioEndIoStatement) return; // the linker may have taken just one
  _FortranAioEndIoStatement(_FortranAioBeginFlush(STANDARD_OUTPUT, __FILE__, __LINE__));
}

// Parallel regions

// Flang gathers all that a region captures in one structure, so there is one argument or none.
void __kmpc_parallel_60(Location *location, int32_t thread, int32_t condition, int32_t threads, int32_t binding,
                        Microtask *region, void *wrapper, void **arguments, int64_t argument_count, int32_t strict) {
  if (!condition) threads = 1;
  if (threads > omp_get_thread_limit()) threads = omp_get_thread_limit();
  if (threads > 0) __kmpc_push_num_threads(location, thread, threads);
  __kmpc_fork_call(location, 1, region, argument_count ? arguments[0] : 0);
}

// Loops

typedef struct {
  uint64_t begin, end;
} Range;

// Returns one of `parts` contiguous and nearly equal pieces of a range.
static Range share(Range whole, uint64_t part, uint64_t parts) {
  uint64_t size = (whole.end - whole.begin) / parts, longer = (whole.end - whole.begin) % parts;
  uint64_t begin = whole.begin + part * size + (part < longer ? part : longer);
  return (Range){begin, begin + size + (part < longer)};
}

static Range team_share(Range whole) { return share(whole, omp_get_team_num(), omp_get_num_teams()); }
static Range thread_share(Range whole) { return share(whole, omp_get_thread_num(), omp_get_num_threads()); }

// Flang's counts are unsigned. The arguments after the count are left unread: it always passes the current
// number of threads and no chunk size.
#define LOOP(name, Index, mine, after)                                                          \
  void name(Location *location, void (*body)(Index, void *), void *argument, Index count) {    \
    Range whole = {0, count};                                                                   \
    for (Range range = mine; range.begin < range.end; range.begin++) body(range.begin, argument); \
    after;                                                                                      \
  }
#define LOOPS(kind, mine, after)                              \
  LOOP(__kmpc_##kind##_static_loop_4u, uint32_t, mine, after) \
  LOOP(__kmpc_##kind##_static_loop_8u, uint64_t, mine, after)

// Flang leaves the barrier that ends a do to its runtime, and does not say if the construct has nowait.
LOOPS(for, thread_share(whole), __kmpc_barrier(location, __kmpc_global_thread_num(location)))
LOOPS(distribute, team_share(whole), )
LOOPS(distribute_for, thread_share(team_share(whole)), )

// Reductions

// Flang lets the threads of every team add straight into the mapped variable, whereas libomp's reductions
// exclude only the threads of one team from each other.
static pthread_mutex_t reduction_lock = PTHREAD_MUTEX_INITIALIZER;
enum { COMBINE_NOW = 1 };

int32_t __kmpc_reduce(void) {
  pthread_mutex_lock(&reduction_lock);
  return COMBINE_NOW;
}

void __kmpc_end_reduce(void) { pthread_mutex_unlock(&reduction_lock); }

int32_t __kmpc_reduce_nowait(void) __attribute__((alias("__kmpc_reduce")));
void __kmpc_end_reduce_nowait(void) __attribute__((alias("__kmpc_end_reduce")));
