// A solver that swaps two buffers drops the older one, which its last step has read.
#include <omp.h>
#include <stdio.h>

enum { N = 64, STEPS = 5 };

int main(void) {
  int first[N] = {0}, second[N] = {0}, *now = first, *next = second;
#pragma omp target enter data map(to : first, second)
  for (int step = 0; step < STEPS; step++) {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < N; i++) next[i] = now[i] + !omp_is_initial_device();
    int *old = now;
    now = next, next = old;
  }
#pragma omp target exit data map(from : now[0 : N]) map(release : next[0 : N])
  puts(now[N - 1] == STEPS ? "ok" : "wrong");
}
