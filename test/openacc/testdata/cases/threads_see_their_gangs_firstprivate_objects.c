// A gang's threads read its own copy of an array, a struct and a complex number.
#include "../check.h"
#include <complex.h>

#pragma acc routine vector
static void add_row(int *sums, const int *row) {
#pragma acc loop vector
  for (int j = 0; j < 3; j++) sums[j] += row[j];
}

int main(void) {
  int table[13], sums[12];
  const int fixed[3] = {100, 200, 300};
  struct { int a, b, c; } point = {1, 2, 3};
  double complex z = 1000;
  for (int i = 0; i < 13; i++) table[i] = i;
#pragma acc parallel loop gang firstprivate(table, fixed, point) copyout(sums) num_gangs(3)
  for (int i = 0; i < 4; i++) {
    table[12] = 10 * i;
#pragma acc loop vector
    for (int j = 0; j < 3; j++) sums[3 * i + j] = table[3 * i + j] + table[12] + fixed[j] + point.b + (int)__real__ z;
  }
#pragma acc parallel firstprivate(fixed) copy(sums) num_gangs(1)
  add_row(sums, fixed);
  for (int i = 0; i < 12; i++) CHECK(sums[i] == i + i / 3 * 10 + fixed[i % 3] * (i < 3 ? 2 : 1) + 1002);
  CHECK(table[12] == 12);
  return finish();
}
