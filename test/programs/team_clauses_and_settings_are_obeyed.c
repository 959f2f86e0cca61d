// Clauses set the grid, and OMP_NUM_TEAMS and OMP_TEAMS_THREAD_LIMIT do where there are none.
// test-env: OMP_NUM_TEAMS=3 OMP_TEAMS_THREAD_LIMIT=64 KMP_TEAMS_THREAD_LIMIT=256 OMP_NUM_THREADS=2
#include "expect.h"

enum { N = 100000 };

int main(void) {
  int teams = 0, threads = 0;
#pragma omp target teams distribute parallel for reduction(max : teams, threads)
  for (int i = 0; i < N; i++) teams = omp_get_num_teams(), threads = omp_get_num_threads();
  EXPECT(teams == 3 && threads <= 64);

  teams = threads = 0;
#pragma omp target teams distribute parallel for num_teams(5) thread_limit(2) reduction(max : teams, threads)
  for (int i = 0; i < N; i++) teams = omp_get_num_teams(), threads = omp_get_num_threads();
  EXPECT(teams == 5 && threads == 2);

#pragma omp target map(from : teams)
  teams = omp_get_num_teams();
  EXPECT(teams == 1);

#ifdef FERRYS_DEVICE_RUNTIME
#pragma omp target map(from : teams)
  teams = omp_get_max_teams();
  EXPECT(teams == 3);
#endif
  return passed();
}
