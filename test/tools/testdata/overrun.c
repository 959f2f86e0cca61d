// With an argument, the kernel makes that mistake.
#include <limits.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int count, char **arguments) {
  const char *mistake = count > 1 ? arguments[1] : "";
  int n = 100, last = strcmp(mistake, "overrun") ? n - 1 : n, first = strcmp(mistake, "overflow") ? 0 : INT_MAX - 50;
  int *values = malloc(n * sizeof *values), on_device = 0;
#pragma omp target teams distribute parallel for map(from : values[0 : n]) reduction(| : on_device)
  for (int i = 0; i <= last; i++) {
    int steps[200];
    memset(steps, 0, sizeof steps), steps[i] = i;
    values[i] = first + steps[i];
    on_device |= !omp_is_initial_device();
  }
  puts(on_device && values[5] == first + 5 ? "ok" : "wrong");
  free(values);
}
