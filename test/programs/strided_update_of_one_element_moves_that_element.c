// Clang does not say how many dimensions such a section has, and a length of 1 looks like the end of their list.
#include <omp.h>
#include <stdio.h>

double grid[2][3][5];

int main(int argc, char **argv) {
  int one = argc > 0, on_device = 0;
#pragma omp target data map(to : grid)
  {
#pragma omp target map(from : on_device)
    for (int i = 0; i < 30; i++) ((double *)grid)[i] = on_device = !omp_is_initial_device();
#pragma omp target update from(grid[0 : one : 2][2 : one][0 : one])
  }
  for (int i = 0; i < 30; i++)
    if (!on_device || ((double *)grid)[i] != (i == 10)) return printf("element %d is %g\n", i, ((double *)grid)[i]), 1;
  puts("ok");
}
