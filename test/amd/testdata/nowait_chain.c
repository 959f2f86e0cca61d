#include "check.h"

enum { N = 100, STEPS = 12 };

int main(void) {
  unsigned x[N], want[N];
  for (int i = 0; i < N; i++)
    x[i] = want[i] = i;

#pragma omp target enter data map(to : x) nowait depend(out : x)
  for (int step = 0; step < STEPS; step++) {
    // The steps do not commute, and one that ran on the host would add nothing.
#pragma omp target teams distribute parallel for nowait depend(inout : x)
    for (int i = 0; i < N; i++)
      x[i] = 3 * x[i] + (omp_is_initial_device() ? 0 : step);
    for (int i = 0; i < N; i++)
      want[i] = 3 * want[i] + step;
  }
#pragma omp target exit data map(from : x) nowait depend(inout : x)
#pragma omp taskwait

  for (int i = 0; i < N; i++)
    CHECK(x[i] == want[i]);
  puts("ok");
}
