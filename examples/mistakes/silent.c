#include <omp.h>
#include <stdio.h>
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

void peek(int *values, int n) {
#pragma omp target data map(tofrom : values[0 : n])
  {
#pragma omp target
    values[3] = 9;
    printf("%d\n", values[3]);
  }
}

void hurry(int *values, int n) {
#pragma omp target map(tofrom : values[0 : n]) nowait
  values[3] = 9;
  printf("%d\n", values[3]);
#pragma omp taskwait
}

void total(int *values, int n) {
  int sum = 0;
#pragma omp target teams distribute parallel for map(to : values[0 : n]) map(tofrom : sum)
  for (int i = 0; i < n; i++) sum += values[i] + 1;
}

// Each mistake ends in a wrong answer, and not in a fault. The argument names the one to make.
int main(int argc, char **argv) {
  const char *mistake = argc > 1 ? argv[1] : "";
  int *values = calloc(200, sizeof *values);
  if (!strcmp(mistake, "overrun")) overrun(values, 100);
  if (!strcmp(mistake, "dangle")) dangle(values, 100);
  if (!strcmp(mistake, "forget")) forget(values, 100);
  if (!strcmp(mistake, "accumulate")) accumulate(values, 100);
  if (!strcmp(mistake, "drop")) drop(values, 100), printf("%d\n", values[7]);
  if (!strcmp(mistake, "keep")) keep(values, 100);
  if (!strcmp(mistake, "peek")) peek(values, 100);
  if (!strcmp(mistake, "hurry")) hurry(values, 100);
  if (!strcmp(mistake, "total")) total(values, 100);
}
