// Teams reductions of several sizes share a queue's state, and a floating-point sum is the same
// every time.
// test-env: OMP_NUM_THREADS=2
#include "expect.h"

enum { N = 1 << 20, BINS = 40 };

static double harmonic(int n) {
  double sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 1; i <= n; i++) sum += 1.0 / i;
  return sum;
}

int main(void) {
  double first = harmonic(N);
  EXPECT(first > 14.44 && first < 14.441);
  for (int round = 0; round < 3; round++) {
    long bins[BINS] = {0};
    int largest = 0;
#pragma omp target teams distribute parallel for reduction(+ : bins) reduction(max : largest)
    for (int i = 0; i < BINS * 1000; i++) bins[i % BINS]++, largest = i > largest ? i : largest;
    EXPECT(bins[0] == 1000 && bins[BINS - 1] == 1000 && largest == BINS * 1000 - 1);
    EXPECT(harmonic(1) == 1 && harmonic(0) == 0 && harmonic(N) == first);
  }
  return passed();
}
