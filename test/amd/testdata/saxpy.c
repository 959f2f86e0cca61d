#include "check.h"

int main(void) {
  int n = 1000, on_device = 0;
  float a = 2, *x = malloc(n * sizeof *x), *y = malloc(n * sizeof *y);
  for (int i = 0; i < n; i++)
    x[i] = i, y[i] = 1;

#pragma omp target teams distribute parallel for map(to : x[0 : n]) map(tofrom : y[0 : n], on_device)
  for (int i = 0; i < n; i++) {
    y[i] += a * x[i];
    if (i == 0)
      on_device = !omp_is_initial_device();
  }

  CHECK(on_device);
  for (int i = 0; i < n; i++)
    CHECK(y[i] == 2 * i + 1);
  puts("ok");
}
