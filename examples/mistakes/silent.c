// Mapping bugs that end in a wrong answer, and not in a fault. The argument names the one to make.
#include <omp.h>
#include <stdlib.h>
#include <string.h>

void overrun(int *values, int n) {
#pragma omp target teams distribute parallel for map(from : values[0 : n])
  for (int i = 0; i <= n; i++) values[i] = i;
}

void dangle(int *values, int n) {
  int *kept;
#pragma omp target data map(to : values[0 : n]) use_device_ptr(values)
  kept = values;
#pragma omp target is_device_ptr(kept)
  kept[3] = 1;
}

void forget(int *values, int n) {
  int sum = 0;
#pragma omp target data map(to : values[0 : n])
  {
    values[42] = 1;
#pragma omp target map(to : values[0 : n]) map(tofrom : sum)
    for (int i = 0; i < n; i++) sum += values[i];
  }
}

void accumulate(int *values, int n) {
#pragma omp target map(from : values[0 : n])
  for (int i = 0; i < n; i++) values[i] += i;
}

void drop(int *values, int n) {
#pragma omp target map(to : values[0 : n])
  for (int i = 0; i < n; i++) values[i] = i;
}

void keep(int *values, int n) {
#pragma omp target enter data map(to : values[0 : n])
}

int main(int argc, char **argv) {
  const char *mistake = argc > 1 ? argv[1] : "";
  int *values = calloc(200, sizeof *values);
  if (!strcmp(mistake, "overrun")) overrun(values, 100);
  if (!strcmp(mistake, "dangle")) dangle(values, 100);
  if (!strcmp(mistake, "forget")) forget(values, 100);
  if (!strcmp(mistake, "accumulate")) accumulate(values, 100);
  if (!strcmp(mistake, "drop")) drop(values, 100);
  if (!strcmp(mistake, "keep")) keep(values, 100);
}
