// flags: -fopenmp-version=51
// A target construct's thread_limit holds for the teams inside it.
#include <assert.h>
#include <omp.h>
#include <stdio.h>

int main(void) {
  int sizes[3] = {0};
#pragma omp target thread_limit(2) map(tofrom : sizes)
#pragma omp teams num_teams(3)
#pragma omp parallel
  if (omp_get_thread_num() == 0) sizes[omp_get_team_num()] = omp_is_initial_device() ? 0 : omp_get_num_threads();
  assert(sizes[0] == 2 && sizes[2] == 2);
  puts("ok");
}
