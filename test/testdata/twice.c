#include <omp.h>

int twice(int value) {
#pragma omp target map(tofrom : value)
  value = omp_is_initial_device() ? -1 : 2 * value;
  return value;
}
