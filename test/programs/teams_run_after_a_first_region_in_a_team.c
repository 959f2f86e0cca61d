// A program's first region may start inside a parallel region, and a teams region with no clause may follow it.
#include <omp.h>
#include <stdio.h>

int main(void) {
  int on_device = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
#pragma omp target parallel map(on_device)
#pragma omp single
  on_device += !omp_is_initial_device();

#pragma omp target teams distribute map(on_device)
  for (int i = 0; i < 1; i++) on_device += !omp_is_initial_device();

  puts(on_device == 2 ? "ok" : "wrong");
  return on_device != 2;
}
