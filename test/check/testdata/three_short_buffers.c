// Three buffers are each one element short, and two kernels overrun them all.
#include <omp.h>

static int *allocate(int n) { return omp_target_alloc(n * sizeof(int), omp_get_default_device()); }

int main(void) {
  int n = 100, host[101] = {0}, *mapped = host, *a = allocate(n), *b = allocate(n);
#pragma omp target data map(tofrom : mapped[0 : n])
  {
#pragma omp target is_device_ptr(a, b)
    for (int i = 0; i <= n; i++) {
      a[i] = i;
      b[i] = i;
      mapped[i] = i;
    }
#pragma omp target is_device_ptr(a, b)
    for (int i = 0; i <= n; i++) {
      a[i] += 1;
      b[i] += 2;
      mapped[i] += 3;
    }
  }
}
