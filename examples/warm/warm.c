// Warms a row of cells towards the temperature of a heater under each. docs/tutorial.md uses it.
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  int n = 1000000;
  double *heater = malloc(n * sizeof *heater), *cells = calloc(n, sizeof *cells);
  for (int i = 0; i < n; i++) heater[i] = i % 100;

  for (int step = 0; step < 20; step++) {
#pragma omp target teams distribute parallel for map(to: heater[0:n]) map(tofrom: cells[0:n])
    for (int i = 0; i < n; i++) cells[i] += 0.1 * (heater[i] - cells[i]);
  }

  printf("cell 50 is at %.1f degrees\n", cells[50]);
  free(heater);
  free(cells);
}
