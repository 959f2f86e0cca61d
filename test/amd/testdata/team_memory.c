// A launch asks for group memory (LDS) beyond what the kernel declares.
#include "check.h"

enum { TEAMS = 3, THREADS = 128 };

void *llvm_omp_target_dynamic_shared_alloc(void);

int main(void) {
  int got[TEAMS][THREADS];

#pragma omp target teams num_teams(TEAMS) thread_limit(THREADS) ompx_dyn_cgroup_mem(THREADS * sizeof(int)) map(from : got)
#pragma omp parallel num_threads(THREADS)
  {
    int *shared = llvm_omp_target_dynamic_shared_alloc(), me = omp_get_thread_num();
    shared[me] = 1000 * omp_get_team_num() + me;
#pragma omp barrier
    got[omp_get_team_num()][me] = omp_is_initial_device() ? -1 : shared[THREADS - 1 - me];
  }

  for (int team = 0; team < TEAMS; team++)
    for (int i = 0; i < THREADS; i++)
      CHECK(got[team][i] == 1000 * team + THREADS - 1 - i);
  puts("ok");
}
