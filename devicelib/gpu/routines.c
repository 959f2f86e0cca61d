// The omp_* routines that ask about threads, teams and devices, or set what later constructs do.
#include "team.h"

INLINE int omp_get_thread_num(void) { return thread_number(); }
INLINE int omp_get_num_threads(void) { return team_size(); }
INLINE int omp_get_max_threads(void) { return wanted_threads ? wanted_threads : thread_limit(); }
INLINE int omp_get_thread_limit(void) { return thread_limit(); }
INLINE int omp_get_num_procs(void) { return block_size(); }
INLINE int omp_get_level(void) { return in_region + nesting(); }
INLINE int omp_get_active_level(void) { return in_region && members() > 1; }
INLINE int omp_in_parallel(void) { return omp_get_active_level(); }

INLINE int omp_get_ancestor_thread_num(int level) { return level < 0 || level > omp_get_level() ? -1 : level == 1 ? own_number() : 0; }
INLINE int omp_get_team_size(int level) { return level < 0 || level > omp_get_level() ? -1 : level == 1 ? members() : 1; }

INLINE int omp_get_team_num(void) { return block_number(); }
INLINE int omp_get_num_teams(void) { return block_count(); }
INLINE int omp_get_max_teams(void) { return __ferry_device_environment.most_teams; }
INLINE int omp_get_teams_thread_limit(void) { return thread_limit(); }

// What is set inside a region could only apply to regions inside it, and those have one thread.
INLINE void omp_set_num_threads(int threads) {
  if (in_region) return;
  members_barrier();
  wanted_threads = MAX(threads, 1);
}

// Inside a region it applies to the loops that follow, and OpenMP has all threads set the same.
INLINE void omp_set_schedule(uint32_t kind, int chunk) {
  if (!in_region) members_barrier();
  wanted_schedule = (Schedule){kind, MAX(chunk, 0)};
}

INLINE void omp_get_schedule(uint32_t *kind, int *chunk) {
  enum { OMP_SCHED_STATIC = 1 };
  Schedule schedule = wanted_schedule.kind ? (Schedule){wanted_schedule.kind, wanted_schedule.chunk} : (Schedule){OMP_SCHED_STATIC, 1};
  *kind = schedule.kind, *chunk = schedule.chunk;
}

// One level is active, with the threads that were asked for, and none is bound to a place.
void omp_set_dynamic(int is_dynamic) {}
int omp_get_dynamic(void) { return false; }
void omp_set_nested(int is_nested) {}
int omp_get_nested(void) { return false; }
void omp_set_max_active_levels(int levels) {}
int omp_get_max_active_levels(void) { return 1; }
int omp_get_supported_active_levels(void) { return 1; }
int omp_get_cancellation(void) { return false; }
int omp_get_max_task_priority(void) { return 0; }
int omp_get_proc_bind(void) { return false; }
int omp_get_num_places(void) { return 0; }
int omp_get_place_num(void) { return -1; }
int omp_get_place_num_procs(int place) { return 0; }
void omp_get_place_proc_ids(int place, int *processors) {}
int omp_get_partition_num_places(void) { return 0; }
void omp_get_partition_place_nums(int *places) {}

INLINE int omp_is_initial_device(void) { return false; }
int omp_get_device_num(void) { return __ferry_device_environment.device_number; }
int omp_get_num_devices(void) { return __ferry_device_environment.devices; }
int omp_get_initial_device(void) { return omp_get_num_devices(); }
int omp_get_default_device(void) { return omp_get_device_num(); }
void omp_set_default_device(int device) {}

double omp_get_wtick(void) { return 1.0 / __ferry_device_environment.clock_hertz; }
double omp_get_wtime(void) { return clock_ticks() * omp_get_wtick(); }
