// A kernels loop gives the sequential result, whatever the types of its variables.
#include "check.h"
#include <complex.h>
#include <math.h>

enum { N = 40 };
typedef long whole;
typedef double real;
struct cell {
  real mass;
  unsigned bits : 3;
};

// Runs a loop on the device and on the host, from the same first value.
#define SAME(type, first, n, step)                                                                           \
  do {                                                                                                       \
    type s = first, got;                                                                                     \
    _Pragma("acc kernels") for (int i = 0; i < n; i++) step;                                                 \
    got = s, s = first;                                                                                      \
    for (int i = 0; i < n; i++) step;                                                                        \
    CHECK(got == s);                                                                                         \
  } while (0)

#ifdef __NVPTX__ // Clang's <math.h> would put CUDA's function of that name in its place.
#define max(a, b) own_max(a, b)
#endif
static int max(int a, int b) { return 2 * a % 101 + b; }

static void conversions(int none) {
  real rate[N], swing[N];
  struct cell cells[N];
  for (int i = 0; i < N; i++)
    rate[i] = 1.5, swing[i] = i % 2 ? -1.5 : 2.75, cells[i] = (struct cell){swing[i], i};
  SAME(long, 1000, 4, s *= rate[i]);
  SAME(whole, 1000, N, s -= cells[i].mass);
  SAME(int, -7, N, s = s + 0.5);
  SAME(__typeof__(none), 1000, N, s -= swing[i]);
  SAME(_Bool, 1, N, s -= 1);
  SAME(_Bool, 1, N, s ^= cells[i].bits);
  SAME(unsigned char, 200, N, s += cells[i].bits * 9);
  SAME(int, 3, N, s = max(s, i));
  SAME(double complex, 2, 6, s *= I);
  SAME(double, -INFINITY, none, s = fmax(s, swing[i]));
  SAME(float, INFINITY, N, s = fminf(s, INFINITY));
  SAME(double, NAN, N, s = fmax(s, swing[i]));

  long grown = 1000;
#pragma acc kernels loop independent
  for (int i = 0; i < 4; i++)
    grown *= rate[i];
  CHECK(grown == 5062);

  double lowest = -INFINITY, highest[2] = {INFINITY, 9};
#pragma acc parallel loop reduction(max : lowest) reduction(min : highest)
  for (int i = 0; i < N; i++)
    lowest = fmax(lowest, -INFINITY), highest[1] = fmin(highest[1], swing[i]);
  CHECK(lowest == -INFINITY && highest[0] == INFINITY && highest[1] == -1.5);
}

static int last_index = -1, counter;

static void globals_keep_their_last_values(int n) {
#pragma acc kernels
  for (counter = 0; counter < n; counter++)
    last_index = counter;
  CHECK(last_index == n - 1 && counter == n);
}

static void a_fractional_bound_is_not_rounded(double limit) {
  int count = 0;
#pragma acc parallel loop reduction(+ : count)
  for (int i = 0; i < limit; i++)
    count++;
  CHECK(count == 4);
}

int main(void) {
  conversions(0);
  globals_keep_their_last_values(N);
  a_fractional_bound_is_not_rounded(3.5);
  return finish();
}
