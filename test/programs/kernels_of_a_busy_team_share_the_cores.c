// When a host thread on every core offloads, a thread limit meant for a GPU gives each kernel one thread.
// test-devices: cpu (the other devices have cores of their own)
#include "expect.h"

int main(void) {
#pragma omp parallel num_threads(omp_get_num_procs())
#pragma omp parallel num_threads(1) // the outer team still counts
  {
    int threads = 0;
#pragma omp target teams distribute parallel for num_teams(1) thread_limit(384) reduction(max : threads)
    for (int i = 0; i < 1000; i++) threads = omp_get_num_threads();
    EXPECT(threads == 1);
  }
  return passed();
}
