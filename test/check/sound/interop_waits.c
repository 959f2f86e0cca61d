// flags: -fopenmp-version=51
// Each form of the interop construct waits for the task that it depends on.
#include <assert.h>
#include <omp.h>
#include <stdio.h>

static int count;

static void start(void) {
#pragma omp target nowait depend(inout : count) map(tofrom : count)
  count += !omp_is_initial_device();
}

int main(void) {
  omp_interop_t object = omp_interop_none;
  start();
#pragma omp interop init(targetsync : object) depend(in : count)
  assert(count == 1);
  start();
#pragma omp interop use(object) depend(in : count)
  assert(count == 2);
  start();
#pragma omp interop destroy(object) depend(in : count)
  assert(count == 3);
  puts("ok");
}
