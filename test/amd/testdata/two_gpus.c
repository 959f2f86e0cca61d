// Moves data from one GPU to the other, and prints how many there are.
#include "check.h"

int main(void) {
  int devices = omp_get_num_devices(), last = devices - 1, got[2];
  printf("%d devices\n", devices);
  int *first_block = omp_target_alloc(sizeof got, 0), *last_block = omp_target_alloc(sizeof got, last);

#pragma omp target device(0) is_device_ptr(first_block)
  first_block[0] = 100 + omp_get_device_num();
  CHECK(!omp_target_memcpy(last_block, first_block, sizeof(int), 0, 0, last, 0));
#pragma omp target device(last) is_device_ptr(last_block)
  last_block[1] = 200 + omp_get_device_num();
  CHECK(!omp_target_memcpy(got, last_block, sizeof got, 0, 0, omp_get_initial_device(), last));

  CHECK(got[0] == 100 && got[1] == 200 + last);
  puts("ok");
}
