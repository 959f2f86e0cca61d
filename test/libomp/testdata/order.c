// A chain of 10 dependent regions, and then a region that must wait for a task on the host as well.
#include <omp.h>
#include <stdio.h>

static int cell, from_host;

int main(void) {
#pragma omp target data map(tofrom : cell)
  {
    for (int step = 0; step < 10; step++) {
#pragma omp target nowait map(tofrom : cell) depend(inout : cell)
      cell += !omp_is_initial_device();
    }
#pragma omp taskwait

    for (int round = 0; round < 3; round++) {
      omp_event_handle_t written;
      from_host = 0;
#pragma omp task detach(written) depend(out : from_host)
      {
      }
#pragma omp target nowait map(tofrom : cell) depend(inout : cell)
      cell++;
#pragma omp target nowait map(tofrom : cell) map(to : from_host) depend(inout : cell) depend(in : from_host)
      cell += from_host;
      from_host = 100;
      omp_fulfill_event(written);
#pragma omp taskwait
    }
  }
  if (cell == 313) puts("ok");
  else printf("cell is %d\n", cell);
}
