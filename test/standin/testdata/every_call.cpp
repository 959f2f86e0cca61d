// Makes the back end use each function of the driver that a program can reach.
#include <omp.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

extern "C" void *llvm_omp_target_alloc_shared(size_t, int), *llvm_omp_target_alloc_host(size_t, int);
extern "C" void llvm_omp_target_free_shared(void *, int), llvm_omp_target_free_host(void *, int);
extern "C" void *llvm_omp_target_lock_mem(void *, size_t, int);
extern "C" void llvm_omp_target_unlock_mem(void *, int);

#pragma omp begin declare target
struct Seed {
  volatile int value;
  Seed() { value = 3; }
} seed;
#pragma omp end declare target

enum { SMALL = 64, LARGE = 200000 };
static int small[SMALL], large[LARGE];

// A routine that can refuse leaves the decision to the program.
template <class T> static T *needed(T *result) {
  if (!result) puts("a routine refused"), exit(0);
  return result;
}

static void expect(bool holds, const char *what) {
  if (!holds) printf("wrong: %s\n", what), exit(0);
}

int main() {
  int sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum) map(tofrom : small) num_teams(1) num_threads(1)
  for (int i = 0; i < SMALL; i++) sum += small[i] = omp_is_initial_device() ? -1 : seed.value;
  if (sum < 0) return puts("ran on the host"), 0;
  expect(sum == 3 * SMALL && small[SMALL - 1] == 3, "a reduction");

#pragma omp target map(tofrom : large)
  large[LARGE - 1] = 7;
  expect(large[LARGE - 1] == 7, "a large mapping");

#pragma omp target enter data map(to : small)
  for (int turn = 0; turn < 2; turn++) {
#pragma omp target nowait depend(out : small[0])
    small[0]++;
#pragma omp target nowait depend(out : small[1])
    small[1]++;
#pragma omp target nowait depend(inout : small[0], small[1])
    small[2] = small[0] + small[1];
#pragma omp taskwait
  }
#pragma omp target exit data map(from : small)
  expect(small[2] == 10, "dependent tasks");

  int host = omp_get_initial_device();
  char *block = needed((char *)omp_target_alloc(16, 0)), *pinned = needed((char *)llvm_omp_target_alloc_host(8, 0));
  omp_target_memset(block, 'x', 8, 0);
  omp_target_memcpy(block, block, 8, 8, 0, 0, 0);
  omp_target_memcpy(pinned, block, 8, 0, 8, host, 0);
  expect(!memcmp(pinned, "xxxxxxxx", 8), "routines");
  omp_target_free(block, 0);
  llvm_omp_target_free_host(pinned, 0);
  llvm_omp_target_free_shared(needed(llvm_omp_target_alloc_shared(8, 0)), 0);
  needed(llvm_omp_target_lock_mem(large, sizeof large, 0));
  llvm_omp_target_unlock_mem(large, 0);
  puts("ok");
}
