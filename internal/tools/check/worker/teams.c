// Teams, parallel regions and their queries, in place of libomp's. That still serves tasks, which it runs at once.
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/param.h>

#include "../../../host/libomp/libomp.h"
#include "strand.h"

// A few threads show what threads share as well as many do.
enum { USUAL_THREADS = 4, MOST_THREADS = 1024 };

#define CAPTURE(call, function, count)                                                             \
  cpu_call call;                                                                                   \
  call.function = (uintptr_t)function, call.count = MIN(count + 2, CPU_MAX_ARGUMENTS);             \
  va_list captured;                                                                                \
  va_start(captured, function);                                                                    \
  for (uint32_t i = 2; i < call.count; i++) call.arguments[i] = va_arg(captured, uint64_t);        \
  va_end(captured)

static void call_body(const cpu_call *body) {
  int32_t thread = libomp.__kmpc_global_thread_num(NULL), bound_thread = 0;
  cpu_call *call = (cpu_call *)body; // the call takes its arguments before another strand can run
  call->arguments[0] = (uintptr_t)&thread, call->arguments[1] = (uintptr_t)&bound_thread;
  cpu_enter_kernel(call);
}

static void enter_region(region *inner, int32_t size, int32_t number) {
  *inner = (region){running->region, running->region ? running->region->level + 1 : 1, size, number, running->threads};
  running->region = inner, running->clauses.threads = 0;
}

static region *leave_region(void) {
  region *inner = running->region;
  running->region = inner->outer, running->threads = inner->outer_threads;
  return inner;
}

void start_member(strand *own) {
  region inner;
  if (own->group->is_league)
    own->team = own->number, own->teams = own->group->size, own->thread_limit = own->clauses.thread_limit;
  else
    enter_region(&inner, own->group->size, own->number);
  call_body(own->group->body);
}

void checked___kmpc_push_num_teams(void *site, int32_t thread, int32_t teams, int32_t thread_limit) {
  running->clauses.teams = teams, running->clauses.thread_limit = thread_limit;
}

void checked___kmpc_push_num_teams_51(void *site, int32_t thread, int32_t least, int32_t most, int32_t thread_limit) {
  checked___kmpc_push_num_teams(site, thread, most, thread_limit);
}

void checked___kmpc_fork_teams(void *site, int32_t count, void *function, ...) {
  CAPTURE(body, function, count);
  const cpu_call *kernel = running->kernel;
  // Flang's images have cut the limit down to a share of the processors.
  if (kernel->league.run && kernel->league.thread_limit) running->clauses.thread_limit = kernel->league.thread_limit;
  running->clauses.thread_limit = running->clauses.thread_limit ?: cpu_teams_thread_limit(0) ?: running->thread_limit;
  // The limit of a target construct around this one comes only with the launch.
  running->clauses.thread_limit = running->clauses.thread_limit ?: kernel->league.thread_limit;
  run_group(&(group){&body, running->clauses.teams ?: cpu_max_teams(0) ?: (int32_t)kernel->league.teams ?: 1, true});
}

int checked_omp_get_thread_limit(void) { return running->thread_limit > 0 ? running->thread_limit : MOST_THREADS; }

int checked_omp_get_max_threads(void) {
  int usual = running->thread_limit > 0 && running->operation->sees_threads ? MOST_THREADS : USUAL_THREADS;
  return running->threads ?: MIN(usual, checked_omp_get_thread_limit());
}

int checked_omp_in_parallel(void) { return running->group && !running->group->is_league; }

void checked___kmpc_fork_call(void *site, int32_t count, void *function, ...) {
  CAPTURE(body, function, count);
  int32_t threads = MIN(running->clauses.threads ?: checked_omp_get_max_threads(), MIN(checked_omp_get_thread_limit(), MOST_THREADS));
  running->clauses.threads = 0;
  if (threads > 1 && !checked_omp_in_parallel()) return run_group(&(group){&body, threads});
  region inner;
  enter_region(&inner, 1, 0);
  call_body(&body);
  leave_region();
}

void checked___kmpc_serialized_parallel(void) {
  region *inner = malloc(sizeof *inner);
  if (!inner) give_up("starting a parallel region");
  enter_region(inner, 1, 0);
}

void checked___kmpc_end_serialized_parallel(void) { free(leave_region()); }

void checked___kmpc_push_num_threads(void *site, int32_t thread, int32_t count) { running->clauses.threads = MAX(count, 0); }
void checked___kmpc_push_num_threads_strict(void *, int32_t, int32_t) __attribute__((alias("checked___kmpc_push_num_threads")));
void checked___kmpc_set_thread_limit(void *site, int32_t thread, int32_t limit) { running->thread_limit = limit; }
void checked_omp_set_num_threads(int count) { running->threads = MAX(count, 1); }

int checked_omp_get_team_num(void) { return running->team; }
int checked_omp_get_num_teams(void) { return running->teams; }
int checked_omp_get_thread_num(void) { return running->region ? running->region->number : 0; }
int checked_omp_get_num_threads(void) { return running->region ? running->region->size : 1; }
int checked_omp_get_level(void) { return running->region ? running->region->level : 0; }
int checked_omp_get_active_level(void) { return checked_omp_in_parallel(); }

static const region *region_at(int level) {
  static const region initial = {.size = 1}, none = {.size = -1, .number = -1};
  const region *found = running->region;
  while (found && found->level != level) found = found->outer;
  return found ?: level == 0 ? &initial : &none;
}

int checked_omp_get_ancestor_thread_num(int level) { return region_at(level)->number; }
int checked_omp_get_team_size(int level) { return region_at(level)->size; }
