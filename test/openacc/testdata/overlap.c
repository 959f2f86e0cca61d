// Directives over present data return before their work is done. Only a device that runs work late can show it.
#include "check.h"

enum { N = 256 };

int main(void) {
  static int a[N], b[N];
  int *p = b;
#pragma acc enter data copyin(a)
#pragma acc data copy(p[0:N])
  {
    for (int round = 0; round < 3; round++) {
#pragma acc parallel loop present(a) async(1)
      for (int i = 0; i < N; i++)
        a[i] += 1;
#pragma acc parallel loop present(p[0:N]) async(2)
      for (int i = 0; i < N; i++)
        p[i] += 2;
    }
#pragma acc update self(a) async(3) wait(1)
    CHECK(a[0] == 0 && !acc_async_test(3) && !acc_async_test(2));
#pragma acc wait(3)
    CHECK(a[0] == 3);
  } // With no wait for queue 2, the copy must still not run ahead of its kernels.
  CHECK(b[0] == 6);
  return finish();
}
