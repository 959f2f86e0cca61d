#include <omp.h>
#include <stdio.h>
#pragma omp requires unified_shared_memory

int main(void) {
  int value = 0, *pointer = &value;
#pragma omp target map(close, tofrom : value)
  value = !omp_is_initial_device();
  puts(*pointer ? "ok" : "ran on the host");
}
