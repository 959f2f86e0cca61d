// A nowait region returns before its kernel ends, and a chain of them runs to its end while the
// host reaches no scheduling point.
// test-devices: cuda (a CPU device's task may run at once)
#include "expect.h"

enum { GO, DONE, STEPS = 8 };

static void wait_for(volatile int *flag, int value) {
  for (double start = omp_get_wtime(); *flag != value;) EXPECT(omp_get_wtime() - start < 10);
}

static void start_chain(volatile int *flags, int *cell, int round) {
  for (int step = 0; step < STEPS; step++) {
#pragma omp target nowait is_device_ptr(flags) map(tofrom : cell[0 : 1]) depend(inout : cell[0])
    {
      while (flags[GO] < round) {
      }
      flags[DONE] = ++*cell;
    }
  }
}

int main(void) {
  volatile int *flags = omp_calloc(2, sizeof(int), llvm_omp_target_host_mem_alloc);
  int cell = 0;
  // The first pass shows the runtime that the task is the device's version of the region.
  start_chain(flags, &cell, 0);
#pragma omp taskwait

#pragma omp target data map(tofrom : cell)
  {
    start_chain(flags, &cell, 1);
    flags[GO] = 1;
    wait_for(&flags[DONE], 2 * STEPS);
#pragma omp taskwait
  }

  // Here each region needs what the last one copied back.
  start_chain(flags, &cell, 2);
  flags[GO] = 2;
  wait_for(&flags[DONE], 3 * STEPS);
#pragma omp taskwait
  EXPECT(cell == 3 * STEPS);

  // A thread that waits for a kernel runs the task that lets it end.
#pragma omp parallel num_threads(2)
#pragma omp masked
  {
#pragma omp task
    flags[GO] = 3;
    start_chain(flags, &cell, 3);
  }
  EXPECT(cell == 4 * STEPS);
  return passed();
}
