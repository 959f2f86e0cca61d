// Recursion and an array indexed at run time need each thread's private stack.
#include "check.h"

enum { N = 70 };

#pragma omp declare target
__attribute__((noinline)) static int fibonacci(int n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}
#pragma omp end declare target

int main(void) {
  int got[N];

#pragma omp target teams distribute parallel for map(from : got)
  for (int i = 0; i < N; i++) {
    volatile int mine[8];
    for (int k = 0; k < 8; k++)
      mine[k] = i + k;
    got[i] = omp_is_initial_device() ? -1 : fibonacci(i % 8) + mine[i % 8];
  }

  for (int i = 0; i < N; i++)
    CHECK(got[i] == fibonacci(i % 8) + i + i % 8);
  puts("ok");
}
