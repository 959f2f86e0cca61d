// The shape of miniqmc's spline kernels: a team for each batch, with an array of its own, and a
// parallel reduction inside the team.
#include "check.h"

enum { BATCHES = 5, LENGTH = 150 };

int main(void) {
  static float values[BATCHES][LENGTH], sums[BATCHES];
  int on_device[BATCHES];
  for (int b = 0; b < BATCHES; b++)
    for (int i = 0; i < LENGTH; i++)
      values[b][i] = b + i;

#pragma omp target teams distribute map(to : values) map(from : sums, on_device)
  for (int b = 0; b < BATCHES; b++) {
    float doubled[LENGTH], sum = 0;
#pragma omp parallel for
    for (int i = 0; i < LENGTH; i++)
      doubled[i] = 2 * values[b][i];
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < LENGTH; i++)
      sum += doubled[LENGTH - 1 - i];
    sums[b] = sum;
    on_device[b] = !omp_is_initial_device();
  }

  for (int b = 0; b < BATCHES; b++) {
    CHECK(on_device[b]);
    CHECK(sums[b] == 2 * b * LENGTH + LENGTH * (LENGTH - 1));
  }
  puts("ok");
}
