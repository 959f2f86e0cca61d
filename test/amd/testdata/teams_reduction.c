#include "check.h"

int main(void) {
  int n = 1000, on_device = 0;
  double *x = malloc(n * sizeof *x);
  for (int i = 0; i < n; i++)
    x[i] = i;

  // The second round finds whatever the first left in the reduction's scratch space.
  for (int round = 1; round <= 2; round++) {
    double sum = 0;
#pragma omp target teams distribute parallel for map(to : x[0 : n]) reduction(+ : sum, on_device)
    for (int i = 0; i < n; i++) {
      sum += x[i];
      on_device += !omp_is_initial_device();
    }
    CHECK(sum == n * (n - 1) / 2);
    CHECK(on_device == round * n);
  }
  puts("ok");
}
