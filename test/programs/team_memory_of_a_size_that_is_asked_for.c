// dyn_groupprivate gives each team memory of its own, or none if it asks for too much and can do without.
// test-clang: 23 (the routines are new in it)
// test-devices: cuda, hsa (libomp gives a team on a CPU no such memory)
// test-flags: -fopenmp-version=61 -Wno-openmp-future
#include "expect.h"

static int teams_that_have(size_t asked, size_t want) {
  int right = 0;
#pragma omp target teams num_teams(5) dyn_groupprivate(fallback(null) : asked) reduction(+ : right)
  {
    int *memory = omp_get_dyn_gprivate_ptr(0, omp_access_cgroup), count = want / sizeof *memory;
#pragma omp parallel for
    for (int i = 0; i < count; i++) memory[i] = i + omp_get_team_num();
    right += omp_get_dyn_gprivate_size(omp_access_cgroup) == want && (want ? memory[count - 1] == count - 1 + omp_get_team_num() : !memory);
  }
  return right;
}

int main(void) {
  size_t limit = omp_get_gprivate_limit(omp_get_default_device(), omp_access_cgroup);
  EXPECT(limit >= 48 << 10 && omp_get_gprivate_limit(omp_get_initial_device(), omp_access_cgroup) == 0);
  EXPECT(teams_that_have(1024, 1024) == 5);
  EXPECT(teams_that_have(8192, 8192) == 5);
  EXPECT(teams_that_have(limit + 1, 0) == 5);
  return passed();
}
