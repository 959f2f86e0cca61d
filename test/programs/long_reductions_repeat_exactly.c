// A long reduction counts each iteration once, and gives the same floating-point sum
// in enough rounds that its launch becomes a graph and its variables may move to host memory.
// test-devices: cuda (only an NVIDIA GPU narrows teams)
#include "expect.h"

// Narrow teams pay only with LLVM's device runtime, which reduces after every turn of the loop.
#ifdef FERRYS_DEVICE_RUNTIME
enum { LONG_TEAM = 128 };
#else
enum { LONG_TEAM = 64 };
#endif

enum { ROUNDS = 100 };
static const long N = (1L << 26) + 77;

static double harmonic(long n) {
  double sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (long i = 1; i <= n; i++) sum += 1.0f / i;
  return sum;
}

static int team_size(long n) {
  long total = 0;
  int threads = 0;
#pragma omp target teams distribute parallel for reduction(+ : total) reduction(max : threads)
  for (long i = 1; i <= n; i++) total += i, threads = omp_get_num_threads();
  EXPECT(total == n * (n + 1) / 2);
  return threads;
}

int main(void) {
  double first = harmonic(N);
  EXPECT(first > 18.598 && first < 18.6);
  for (int round = 0; round < ROUNDS; round++) EXPECT(harmonic(N) == first);
  EXPECT(team_size(1 << 16) == 128 && team_size(N) == LONG_TEAM);
  return passed();
}
