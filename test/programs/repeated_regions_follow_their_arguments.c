// A back end may keep a launch ready once it has seen it often. Each run must still get its own
// arguments and grid, and its results must be there when it returns.
#include "expect.h"

enum { ROUNDS = 300, LENGTH = 600, FRAME = 200 };

static void with_new_scalars_and_lengths(void) {
  static long first[LENGTH], second[LENGTH];
  for (long round = 0; round < ROUNDS; round++) {
    long *values = round % 2 ? first : second;
    int length = round % 3 ? LENGTH : 100;
#pragma omp target teams distribute parallel for map(from : values[0 : length])
    for (int i = 0; i < length; i++) values[i] = round * i;
    for (int i = 0; i < length; i++) EXPECT(values[i] == round * i);
  }
}

// The driver moves every thread's stack when a kernel first needs a larger one.
static long with_a_large_frame(long seed) {
  long result;
#pragma omp target map(from : result)
  {
    volatile long frame[FRAME];
    for (int i = 0; i < FRAME; i++) frame[i] = seed + i;
    result = frame[seed % FRAME];
  }
  return result;
}

static void around_other_kernels(void) {
  for (long round = 0; round < ROUNDS; round++) {
    long sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
    for (int i = 0; i < LENGTH; i++) {
      volatile long frame[4] = {round, round, round, round};
      sum += frame[i % 4];
    }
    EXPECT(sum == round * LENGTH);
    if (round > ROUNDS / 2) EXPECT(with_a_large_frame(round) == round + round % FRAME);
  }
}

static void while_earlier_runs_are_queued(void) {
  unsigned long cell = 0, expected = 0;
#pragma omp target data map(tofrom : cell)
  {
    for (long round = 0; round < ROUNDS; round++) {
#pragma omp target nowait map(tofrom : cell) depend(inout : cell)
      cell = 3 * cell + round;
      expected = 3 * expected + round;
    }
#pragma omp taskwait
  }
  EXPECT(cell == expected);
}

int main(void) {
  with_new_scalars_and_lengths();
  around_other_kernels();
  while_earlier_runs_are_queued();
#pragma omp parallel num_threads(3)
  around_other_kernels();
  return passed();
}
