// No async directive on present data makes the host wait. Each round starts with a kernel that goes on
// only once the host has issued everything behind it, so a directive that waits is caught.
#include <omp.h>

#include "check.h"

void *llvm_omp_target_alloc_host(size_t, int);

typedef struct {
  double *cells;
  long scale[4];
} Grid;

enum { SHUT, OPEN, GAVE_UP };

static void round_of(long n, volatile int *gate) {
  double *a = calloc(n, sizeof *a), *b = calloc(n, sizeof *b), *late = calloc(n, sizeof *late), *table = calloc(n, sizeof *table), sum = 0;
  Grid grid = {b, {1}}, step = {0};
#pragma acc enter data copyin(a[0:n], b[0:n], grid, sum)
#pragma acc serial deviceptr(gate) async(1)
  {
    for (long spin = 0; *gate == SHUT && spin < 20000000000; spin++) {}
    if (*gate == SHUT) *gate = GAVE_UP;
  }
  for (int turn = 1; turn <= 3; turn++) {
    step.scale[0] = table[n - 1] = turn;
#pragma acc parallel loop present(a[0:n]) firstprivate(step) async(1)
    for (long i = 0; i < n; i++) a[i] += step.scale[0];
#pragma acc update self(a[0:n]) async(1)
#pragma acc serial present(a[0:n]) firstprivate(table[0:n]) async(1)
    a[0] = 100 * table[n - 1];
#pragma acc update device(a[1:n - 1]) async(1) // what the update before it brings
#pragma acc update self(grid) async(1)
#pragma acc enter data copyin(a[0:n]) async(1)
#pragma acc exit data copyout(a[0:n]) async(1)
#pragma acc parallel loop present(a[0:n], sum) reduction(+ : sum) async(2) wait(1)
    for (long i = 1; i < n; i++) sum += a[i];
#pragma acc wait(2) async(1)
  }
  step.scale[0] = table[n - 1] = -1;
  late[n - 1] = 5;
#pragma acc enter data copyin(late[0:n]) async(1)
#pragma acc parallel loop present(a[0:n], b[0:n], late[0:n]) async(1)
  for (long i = 0; i < n; i++) b[i] = a[i] + late[i];
#pragma acc exit data delete(late[0:n]) async(1)
#pragma acc exit data copyout(b[0:n], sum) async(1)
#pragma acc exit data copyout(a[0:n]) delete(grid) async(3) wait(1)
  CHECK(*gate != GAVE_UP && (*gate == OPEN || !acc_async_test(3)));
  *gate = OPEN;
#pragma acc wait
  CHECK(a[0] == 300 && a[n - 1] == 6 && b[0] == 300 && b[n - 1] == 11 && sum == (1 + 3 + 6) * (n - 1.0));
  CHECK(!acc_is_present(a, 1) && !acc_is_present(late, 1));
}

int main(void) {
  volatile int *gate = llvm_omp_target_alloc_host(sizeof *gate, omp_get_default_device());
  for (long n = 16; n <= 1 << 20; n *= 16)
    for (int shut = 0; shut <= 1; shut++) { // a driver may wait for running kernels while it loads one or pins memory
      *gate = shut ? SHUT : OPEN;
      round_of(n, gate);
    }
  return finish();
}
