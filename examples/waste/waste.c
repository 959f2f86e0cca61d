// A relaxation that wastes time in each of the ways that `ferry profile` finds.
#include <stdio.h>
#include <stdlib.h>

enum { N = 1 << 20, STEPS = 50 };

int main(void) {
  double *source = malloc(N * sizeof *source), *field = calloc(N, sizeof *field), *spare = calloc(N, sizeof *spare);
  for (int i = 0; i < N; i++) source[i] = i % 7;

#pragma omp target data map(to : spare[0:N])
  for (int step = 0; step < STEPS; step++) {
#pragma omp target teams distribute parallel for map(to : source[0:N]) map(tofrom : field[0:N])
    for (int i = 0; i < N; i++) field[i] += 0.1 * (source[i] - field[i]);
  }

  puts(field[1] > 0.99 && field[1] < 1 ? "ok" : "wrong");
  free(source), free(field), free(spare);
}
