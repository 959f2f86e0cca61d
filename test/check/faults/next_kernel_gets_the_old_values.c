// The first result is dropped, and the second kernel is sent the host's old copy.
// expect: lost-write middle[0] next_kernel_gets_the_old_values.c:7 next_kernel_gets_the_old_values.c:9
#include <stdio.h>

int main(void) {
  int middle[32] = {0}, last[32];
#pragma omp target map(to : middle)
  for (int i = 0; i < 32; i++) middle[i] = i + 1;
#pragma omp target map(to : middle) map(from : last)
  for (int i = 0; i < 32; i++) last[i] = 2 * middle[i];
  printf("%d\n", last[5]);
}
