// Atomic updates start from whatever the allocation held.
// expect: uninitialized omp_target_alloc counter_never_zeroed.c:8 counter_never_zeroed.c:6
#include <omp.h>

int main(void) {
  int *counter = omp_target_alloc(sizeof *counter, 0);

#pragma omp target teams distribute parallel for is_device_ptr(counter)
  for (int i = 0; i < 100; i++)
#pragma omp atomic
    *counter += i;
  omp_target_free(counter, 0);
  return 0;
}
