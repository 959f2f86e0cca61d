// With -fopenacc-fake-async-wait each directive is done when it returns. Only a device that runs work late can show it.
#include "check.h"

enum { N = 256 };
static int a[N];

static void add(int amount) {
  const int dies_at_return[1] = {amount};
#pragma acc parallel loop present(a) copyin(dies_at_return) async
  for (int i = 0; i < N; i++)
    a[i] += dies_at_return[0];
}

int main(void) {
  int queue = 1;
#pragma acc data copy(a) async(queue++)
  {
    CHECK(queue == 2 && acc_async_test_all());
    for (int amount = 1; amount <= 4; amount++) {
      add(amount);
      CHECK(acc_async_test_all());
    }
#pragma acc update self(a) async(2)
    CHECK(a[0] == 10);
    add(5);
  }
  CHECK(a[N - 1] == 15);
  return finish();
}
