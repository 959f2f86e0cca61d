// A chain of dependent nowait regions on resident data.
#include <omp.h>
#include <stdio.h>

int main(void) {
  int cell = 0;
#pragma omp target data map(tofrom : cell)
  {
    for (int step = 0; step < 10; step++) {
#pragma omp target nowait map(tofrom : cell) depend(inout : cell)
      cell += !omp_is_initial_device();
    }
#pragma omp taskwait
  }
  puts(cell == 10 ? "ok" : "wrong");
}
