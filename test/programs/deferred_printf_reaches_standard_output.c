// What a nowait region prints has come out when its task is complete.
#include <omp.h>
#include <stdio.h>

int main(void) {
#pragma omp target nowait
  if (!omp_is_initial_device()) printf("%s\n", "ok");
#pragma omp taskwait
}
