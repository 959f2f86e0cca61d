#include <openacc.h>
#include <stdio.h>

enum { N = 1000 };

int main(void) {
  static int x[N], y[N];
  int sum = 0, on_device = 0;
  for (int i = 0; i < N; i++)
    x[i] = i;

#pragma acc parallel loop copyin(x) copyout(y) reduction(+ : sum, on_device)
  for (int i = 0; i < N; i++) {
    y[i] = 2 * x[i];
    sum += y[i];
    on_device += acc_on_device(acc_device_not_host);
  }

  if (sum != N * (N - 1) || y[N - 1] != 2 * (N - 1) || on_device != N) {
    printf("sum %d, last %d, %d iterations on a device\n", sum, y[N - 1], on_device);
    return 1;
  }
  puts("ok");
}
