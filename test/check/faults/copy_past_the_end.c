// The offset of a copy pushes its end out of the allocation.
// expect: out-of-bounds 8 bytes past copy_past_the_end.c:8 copy_past_the_end.c:7
#include <omp.h>

int main(void) {
  double row[16] = {0};
  void *buffer = omp_target_alloc(sizeof row, 0);
  omp_target_memcpy(buffer, row, sizeof row, sizeof *row, 0, 0, omp_get_initial_device());
  omp_target_free(buffer, 0);
  return 0;
}
