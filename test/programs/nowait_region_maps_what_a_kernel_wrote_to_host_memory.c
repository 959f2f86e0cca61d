// A deferred kernel can write pinned and managed memory, so a region that depends on it must not read
// its items or its pointers from there until that kernel has ended.
// test-devices: cpu, cuda, hsa, standin (kernels cannot reach the host's memory on isolated)
#include "expect.h"

void *llvm_omp_target_alloc_host(size_t, int), *llvm_omp_target_alloc_shared(size_t, int);

enum { N = 256, ROUNDS = 12 };
static int order;

static void fill_slowly(int *numbers, int value) {
#pragma omp target is_device_ptr(numbers) nowait depend(inout : order)
  {
    for (volatile int spin = 0; spin < 100000; spin++) {}
    for (int i = 0; i < N; i++) numbers[i] = value;
  }
}

static void is_mapped_fresh(int *numbers, int round) {
  int seen[N];
  fill_slowly(numbers, round);
#pragma omp target nowait depend(inout : order) // the writer need not be the direct predecessor
  {}
#pragma omp target map(to : numbers[0 : N]) map(from : seen) nowait depend(inout : order)
  for (int i = 0; i < N; i++) seen[i] = numbers[i];
#pragma omp taskwait
  EXPECT(seen[0] == round && seen[N - 1] == round);
}

static void is_updated(int *numbers, int round) {
  int last;
#pragma omp target enter data map(alloc : numbers[0 : N])
  fill_slowly(numbers, round);
#pragma omp target update to(numbers[0 : N]) nowait depend(inout : order)
#pragma omp taskwait
#pragma omp target map(from : last)
  last = numbers[N - 1];
#pragma omp target exit data map(delete : numbers[0 : N])
  EXPECT(last == round);
}

// The other way round: a kernel reads the host memory that an earlier update fills.
static void is_read_after_an_update(int *numbers, int *result, int round) {
#pragma omp target enter data map(alloc : numbers[0 : N])
#pragma omp target
  numbers[7] = -round;
#pragma omp target update from(numbers[7 : 1]) nowait depend(inout : order)
  int *on_host = numbers;
#pragma omp target is_device_ptr(on_host, result) nowait depend(inout : order)
  *result = on_host[7];
#pragma omp taskwait
#pragma omp target exit data map(delete : numbers[0 : N])
  EXPECT(*result == -round);
}

int main(void) {
  int device = omp_get_default_device();
  int *kinds[] = {llvm_omp_target_alloc_host((N + 1) * sizeof(int), device), llvm_omp_target_alloc_shared((N + 1) * sizeof(int), device)};
  for (int kind = 0; kind < 2; kind++)
    for (int round = 1; round <= ROUNDS; round++) {
      is_mapped_fresh(kinds[kind], round);
      is_updated(kinds[kind], round + ROUNDS);
      is_read_after_an_update(kinds[kind], kinds[kind] + N, round);
    }
  return passed();
}
