// Queues that are ordered in each way that OpenACC has.
// flags: -fopenacc
#include <openacc.h>
#include <stdio.h>

enum { N = 64 };
static int a[N], b[N], constant[N];

static void add(int *to, const int *from, int step, int queue) {
#pragma acc parallel loop present(to[0 : N], from[0 : N]) copy(constant) async(queue)
  for (int i = 0; i < N; i++) to[i] += from[i] + constant[i] + step * acc_on_device(acc_device_not_host);
}

int main(void) {
  int sum = 0, right = 1;
#pragma acc enter data copyin(a, b) async(1)
  add(a, b, 1, 1);
#pragma acc wait(1) async(2)
  add(b, a, 1, 2);
  right &= *(volatile int *)constant == 0;
#pragma acc update self(b) async(3) wait(2)
  while (!acc_async_test(3)) {
  }
  right &= b[1] == 2;
#pragma acc parallel loop async(1)
  for (int i = 0; i < N; i += 2) a[i] = 5;
#pragma acc parallel loop async(2)
  for (int i = 1; i < N; i += 2) a[i] = 7;
#pragma acc parallel loop reduction(+ : sum) async wait(1, 2)
  for (int i = 0; i < N; i++) sum += a[i];
#pragma acc exit data copyout(a) delete(b) async
  acc_wait_all();
  puts(right && sum == 6 * N && a[1] == 7 ? "ok" : "wrong");
}
