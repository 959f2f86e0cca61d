// What a kernel prints comes out, after what the host printed before it.
#include <omp.h>
#include <stdio.h>

int main(void) {
  puts("the last line must be the device's");
#pragma omp target
  if (!omp_is_initial_device()) printf("%s\n", "ok");
}
