// As many teams as a GPU would start. libomp starts at most one for each processor, so each of its
// teams plays several in turn, with one thread.
#include "../../../device/isolated/worker/worker.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdarg.h>

#include "../../../host/libomp/libomp.h"

// REAL is libomp's own version of a routine.
#define REAL(name)                                                                                 \
  ({                                                                                               \
    static void *_Atomic found;                                                                    \
    if (!found) found = dlsym(libomp_library, #name);                                              \
    (typeof(&checked_##name))found;                                                                \
  })

typedef struct {
  cpu_call body; // its first two arguments are left for the thread's numbers
  int32_t teams;
  bool played; // libomp has fewer
} league;

static __thread struct {
  int32_t teams, thread_limit;
} clauses;

static __thread struct {
  const league *league; // null in a team that is libomp's own
  int32_t number;
} team;

int checked_omp_get_team_num(void) { return team.league ? team.number : REAL(omp_get_team_num)(); }
int checked_omp_get_num_teams(void) { return team.league ? team.league->teams : REAL(omp_get_num_teams)(); }

void checked___kmpc_push_num_teams(void *site, int32_t thread, int32_t teams, int32_t thread_limit) {
  clauses.teams = teams, clauses.thread_limit = thread_limit;
}

void checked___kmpc_push_num_teams_51(void *site, int32_t thread, int32_t least, int32_t most, int32_t thread_limit) {
  checked___kmpc_push_num_teams(site, thread, most, thread_limit);
}

static void run_teams(int32_t *thread, int32_t *bound_thread, const league *league) {
  cpu_call body = league->body;
  body.arguments[0] = (uintptr_t)thread, body.arguments[1] = (uintptr_t)bound_thread;
  if (!league->played) return cpu_enter(&body);
  int32_t first = REAL(omp_get_team_num)(), step = REAL(omp_get_num_teams)();
  team.league = league;
  for (int64_t number = first; number < league->teams; number += step) team.number = number, cpu_enter(&body);
  team.league = NULL;
}

int checked_omp_get_max_teams(void) { return REAL(omp_get_max_teams)(); }

void checked___kmpc_fork_teams(void *site, int32_t count, void *body, ...) {
  league league = {{(uintptr_t)body, count + 2}, clauses.teams};
  va_list captured;
  va_start(captured, body);
  for (int i = 0; i < count && i + 2 < CPU_MAX_ARGUMENTS; i++) league.body.arguments[i + 2] = va_arg(captured, uint64_t);
  va_end(captured);
  if (!league.teams) league.teams = checked_omp_get_max_teams();
  if (!league.teams && current_call) league.teams = current_call->league.teams;
  int32_t processors = libomp.omp_get_num_procs(), thread = libomp.__kmpc_global_thread_num(site);
  league.played = league.teams > processors;
  REAL(__kmpc_push_num_teams)(site, thread, league.played ? processors : league.teams, league.played ? 1 : clauses.thread_limit);
  clauses.teams = clauses.thread_limit = 0;
  REAL(__kmpc_fork_teams)(site, 1, run_teams, &league);
}

// A distribute loop, as clang normalizes it: from *lower to *upper in steps of one.
enum { DISTRIBUTE_CHUNKS = 91, DISTRIBUTE_EVENLY = 92 };

#define STATIC_INIT(name, Index, Signed)                                                           \
  void checked_##name(void *site, int32_t thread, int32_t schedule, int32_t *is_last, Index *lower, \
                      Index *upper, Signed *stride, Signed step, Signed chunk) {                   \
    if (!team.league || (schedule != DISTRIBUTE_CHUNKS && schedule != DISTRIBUTE_EVENLY) || *upper < *lower) \
      return REAL(name)(site, thread, schedule, is_last, lower, upper, stride, step, chunk);       \
    uint64_t trips = (uint64_t)(*upper - *lower) + 1, teams = team.league->teams, number = team.number; \
    uint64_t size = chunk < 1 ? 1 : (uint64_t)chunk < trips ? chunk : trips, first = number * size; \
    *is_last = number == (trips - 1) / size % teams;                                               \
    *stride = size * teams < trips ? size * teams : trips;                                         \
    if (schedule == DISTRIBUTE_EVENLY) {                                                           \
      size = trips / teams + (number < trips % teams);                                             \
      first = number * (trips / teams) + (number < trips % teams ? number : trips % teams);        \
      *is_last = size && first + size == trips, *stride = trips;                                   \
    }                                                                                              \
    if (first >= trips) first = trips, size = 0;                                                   \
    *lower += first, *upper = *lower + size - 1;                                                   \
  }

STATIC_INIT(__kmpc_for_static_init_4, int32_t, int32_t)
STATIC_INIT(__kmpc_for_static_init_4u, uint32_t, int32_t)
STATIC_INIT(__kmpc_for_static_init_8, int64_t, int64_t)
STATIC_INIT(__kmpc_for_static_init_8u, uint64_t, int64_t)

// libomp's reductions may wait for every one of its teams, and those take different numbers of turns.
static pthread_mutex_t reduction_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
enum { COMBINE_NOW = 1 };

#define REDUCTION(begin, end)                                                                      \
  int32_t checked_##begin(void *site, int32_t thread, int32_t count, size_t size, void *data, void *combine, void *lock) { \
    if (!team.league) return REAL(begin)(site, thread, count, size, data, combine, lock);          \
    pthread_mutex_lock(&reduction_lock);                                                           \
    return COMBINE_NOW;                                                                            \
  }                                                                                                \
  void checked_##end(void *site, int32_t thread, void *lock) {                                     \
    team.league ? (void)pthread_mutex_unlock(&reduction_lock) : REAL(end)(site, thread, lock);     \
  }

REDUCTION(__kmpc_reduce, __kmpc_end_reduce)
REDUCTION(__kmpc_reduce_nowait, __kmpc_end_reduce_nowait)
