// The host OpenMP runtime's entry points, found at run time. All are null without libomp.
#pragma once
#include <stddef.h>
#include <stdint.h>

typedef struct kmp_task kmp_task;
typedef int32_t (*kmp_routine)(int32_t gtid, kmp_task *);

struct kmp_task {
  void *shareds;
  kmp_routine routine;
  int32_t part;
  uint32_t spare; // padding to libomp
  void *data[2];
};

typedef struct {
  uintptr_t address;
  size_t length;
  uint8_t kind;
} kmp_dependence;

enum { KMP_TIED = 0x1, KMP_RUN_AT_ONCE = 0x4, KMP_DETACHABLE = 0x40 };

#define LIBOMP_FUNCTIONS(F)                                                                        \
  F(int, omp_get_default_device, (void))                                                           \
  F(int, omp_get_level, (void))                                                                    \
  F(int, omp_get_team_size, (int))                                                                 \
  F(int, omp_get_num_procs, (void))                                                                \
  F(int, omp_get_max_teams, (void))                                                                \
  F(int, omp_get_teams_thread_limit, (void))                                                       \
  F(void, omp_set_num_teams, (int))                                                                \
  F(void, omp_set_teams_thread_limit, (int))                                                       \
  F(double, omp_get_wtime, (void))                                                                 \
  F(void, ompt_libomp_connect, (void *))                                                           \
  F(int, omp_in_explicit_task, (void))                                                             \
  F(void, __kmpc_fork_call, (void *, int32_t, void *, ...))                                        \
  F(void, __kmpc_barrier, (void *, int32_t))                                                       \
  F(int32_t, __kmpc_omp_task, (void *, int32_t, kmp_task *))                                       \
  F(int, omp_in_final, (void))                                                                     \
  F(int, omp_get_cancellation, (void))                                                             \
  F(void, omp_set_num_threads, (int))                                                              \
  F(int, __kmpc_get_target_offload, (void))                                                        \
  F(int32_t, __kmpc_global_thread_num, (void *))                                                   \
  F(void, __kmpc_push_num_teams, (void *, int32_t, int32_t, int32_t))                              \
  F(void, __kmpc_set_thread_limit, (void *, int32_t, int32_t))                                     \
  F(kmp_task *, __kmpc_omp_task_alloc, (void *, int32_t, int32_t, size_t, size_t, kmp_routine))    \
  F(void, __kmpc_omp_task_begin_if0, (void *, int32_t, kmp_task *))                                \
  F(void, __kmpc_omp_task_complete_if0, (void *, int32_t, kmp_task *))                             \
  F(int32_t, __kmpc_omp_task_with_deps,                                                            \
    (void *, int32_t, kmp_task *, int32_t, kmp_dependence *, int32_t, kmp_dependence *))           \
  F(void, __kmpc_omp_wait_deps, (void *, int32_t, int32_t, kmp_dependence *, int32_t, kmp_dependence *)) \
  F(int32_t, __kmpc_omp_taskyield, (void *, int32_t, int))                                         \
  F(void **, __kmpc_omp_get_target_async_handle_ptr, (int32_t))                                    \
  F(void *, __kmpc_task_allow_completion_event, (void *, int, kmp_task *))                         \
  F(void, omp_fulfill_event, (void *))                                                             \
  F(void *, __kmpc_task_get_successors, (kmp_task *))                                              \
  F(void *, __kmpc_task_get_depnode, (kmp_task *))

#define LIBOMP_FIELD(result, name, parameters) result(*name) parameters;
typedef struct {
  LIBOMP_FUNCTIONS(LIBOMP_FIELD)
} libomp_functions;

extern libomp_functions libomp;

// A scope is an undeferred task: control variables set inside it end with it.
kmp_task *libomp_begin_scope(int32_t gtid);
void libomp_end_scope(int32_t gtid, kmp_task *scope);
