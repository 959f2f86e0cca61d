// Four threads each run 50 kernels, half of them as chained nowait tasks. The first kernel is a
// long one, and the times around it are printed.
#include <omp.h>
#include <stdio.h>

int main(void) {
  double x = 0;
  int total = 0;
#pragma omp target map(tofrom : total)
  total = omp_is_initial_device();
  double before = omp_get_wtime();
#pragma omp target map(tofrom : x)
  for (int i = 0; i < 10000000; i++) x = 0.999 * x + 1;
  printf("around: %.6f %.6f\n", before, omp_get_wtime());

#pragma omp parallel num_threads(4) reduction(+ : total)
  {
    int count = 0;
    for (int i = 0; i < 25; i++) {
#pragma omp target map(tofrom : count)
      count++;
    }
    for (int i = 0; i < 25; i++) {
#pragma omp target map(tofrom : count) nowait depend(inout : count)
      count++;
    }
#pragma omp taskwait
    total += count;
  }
  puts(total == 200 && x > 999 ? "ok" : "wrong");
}
