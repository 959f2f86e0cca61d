// With unified shared memory a region may use unmapped host data, and what it
// writes to data mapped "close, tofrom" is on the host afterwards.
//
// test-devices: cpu (the others cannot reach host memory)
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#pragma omp requires unified_shared_memory

int bias = 1;
#pragma omp declare target link(bias)

int main(void) {
  int *shared = calloc(1, sizeof *shared), near[4] = {0}, host = 1;
  *shared = 5;
  bias = 30;

#pragma omp target map(close, tofrom : near) map(to : bias) map(from : host)
  {
    host = omp_is_initial_device();
    near[3] = *shared + bias;
    *shared = 6;
  }

  if (host || near[3] != 35 || *shared != 6) {
    printf("expected on_host 0, 35, 6; got %d, %d, %d\n", host, near[3],
           *shared);
    return 1;
  }
  free(shared);
  puts("ok");
  return 0;
}
