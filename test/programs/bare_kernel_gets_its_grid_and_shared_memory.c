// A bare kernel runs on exactly the grid that it names, with the dynamic shared memory that it asks for.
// test-devices: cuda (clang builds bare kernels for GPUs only)
// test-flags: -fopenmp-extensions
#include <ompx.h>

#include "expect.h"

enum { TEAMS = 3, THREADS = 96, SHARED_BYTES = 64 << 10 };

int main(void) {
  int seen[TEAMS * THREADS] = {0};
#pragma omp target teams ompx_bare num_teams(TEAMS) thread_limit(THREADS) map(tofrom : seen)
  seen[ompx_block_id_x() * ompx_block_dim_x() + ompx_thread_id_x()]++;
  for (int i = 0; i < TEAMS * THREADS; i++) EXPECT(seen[i] == 1);

  int last = 0;
#pragma omp target parallel num_threads(THREADS) ompx_dyn_cgroup_mem(SHARED_BYTES) map(tofrom : last)
  {
    int *shared = llvm_omp_target_dynamic_shared_alloc(), *end = shared + SHARED_BYTES / sizeof *shared;
    end[-1 - omp_get_thread_num()] = omp_get_thread_num();
#pragma omp barrier
    if (omp_get_thread_num() == 0) last = end[-THREADS];
  }
  EXPECT(last == THREADS - 1);
  return passed();
}
