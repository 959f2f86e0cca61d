// Under OMP_PROC_BIND the program's threads stay where they were bound, and can all offload.
// test-env: OMP_PROC_BIND=spread OMP_PLACES=threads
#define _GNU_SOURCE
#include <sched.h>

#include "expect.h"

enum { N = 1 << 19 };

int main(void) {
#pragma omp parallel num_threads(4)
  {
    cpu_set_t before, after;
    int *values = calloc(N, sizeof *values);
    sched_getaffinity(0, sizeof before, &before);
#pragma omp target teams distribute parallel for map(tofrom : values[0 : N])
    for (int i = 0; i < N; i++) values[i] = i;
    sched_getaffinity(0, sizeof after, &after);
    EXPECT(values[N - 1] == N - 1 && CPU_COUNT(&before) == 1 && CPU_EQUAL(&before, &after));
    free(values);
  }
  return passed();
}
