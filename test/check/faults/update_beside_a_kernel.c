// Two host threads have nothing between them. The kernel is short, so the two seldom overlap in time.
// expect: race gain[5] update_beside_a_kernel.c:11 update_beside_a_kernel.c:14
#include <omp.h>

int gain[64];

int main(void) {
#pragma omp target data map(to : gain)
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 0) {
#pragma omp target
    gain[5] = 1;
  } else {
#pragma omp target update from(gain[5])
  }
}
