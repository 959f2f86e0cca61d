// An array of many staging pieces goes in and comes back, from ordinary memory and from pinned.
#include "check.h"

static void round_trip(int *x, long n) {
  for (long i = 0; i < n; i++)
    x[i] = i;
#pragma omp target data map(tofrom : x[0 : n])
  {
    for (long i = 0; i < n; i++)
      x[i] = -1;
#pragma omp target
    x[n - 1] = omp_is_initial_device() ? -1 : x[n / 2];
  }
  for (long i = 0; i < n - 1; i++)
    CHECK(x[i] == i);
  CHECK(x[n - 1] == n / 2);
}

void *llvm_omp_target_alloc_host(size_t size, int device);

int main(void) {
  long n = 5000001;
  round_trip(malloc(n * sizeof(int)), n);
  round_trip(llvm_omp_target_alloc_host(n * sizeof(int), omp_get_default_device()), n);
  puts("ok");
}
