#include <omp.h>

int on_device(void) {
  int answer = 0;
#pragma omp target map(from : answer)
  answer = !omp_is_initial_device();
  return answer;
}
