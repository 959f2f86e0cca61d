// The size is given in elements, not in bytes, and the compiler turns the loop into memset.
// expect: out-of-bounds omp_target_alloc allocation_counts_elements.c:7 allocation_counts_elements.c:9
#include <omp.h>

int main(int count, char **arguments) {
  int n = 1000 * count;
  double *values = omp_target_alloc(n, 0);

#pragma omp target is_device_ptr(values)
  for (int i = 0; i < n; i++) values[i] = 0;
  omp_target_free(values, 0);
  return 0;
}
