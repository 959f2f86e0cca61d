// When a host thread on every core offloads, each kernel has one thread, with clauses meant for a GPU or none.
// test-devices: cpu (the other devices have cores of their own)
#include "expect.h"

int main(void) {
#pragma omp parallel num_threads(omp_get_num_procs())
#pragma omp parallel num_threads(1) // the outer team still counts
  {
    int teams = 0, threads = 0;
#pragma omp target teams distribute parallel for num_teams(100000) thread_limit(384) reduction(max : teams, threads)
    for (int i = 0; i < 1000; i++) teams = omp_get_num_teams(), threads = omp_get_num_threads();
    EXPECT(teams == 1 && threads == 1);

#pragma omp target teams distribute parallel for reduction(max : teams, threads)
    for (int i = 0; i < 1000; i++) teams = omp_get_num_teams(), threads = omp_get_num_threads();
    EXPECT(teams == 1 && threads == 1);

#pragma omp target teams distribute parallel for num_teams(1) reduction(max : teams, threads)
    for (int i = 0; i < 1000; i++) teams = omp_get_num_teams(), threads = omp_get_num_threads();
    EXPECT(teams == 1 && threads == 1);
  }
  return passed();
}
