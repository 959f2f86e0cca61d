// Sixteen threads each reduce a 32 KiB array, with few teams and with many.
// test-devices: cuda (it asks NVIDIA's driver how much memory is free)
#include <dlfcn.h>

#include "expect.h"

static long free_mebibytes(void) {
  void *driver = dlopen("libcuda.so.1", RTLD_NOW), *context;
  size_t available = 0, total;
  ((int (*)(void **, int))dlsym(driver, "cuDevicePrimaryCtxRetain"))(&context, 0);
  ((int (*)(void *))dlsym(driver, "cuCtxSetCurrent"))(context);
  EXPECT(((int (*)(size_t *, size_t *))dlsym(driver, "cuMemGetInfo_v2"))(&available, &total) == 0);
  return available >> 20;
}

enum { BINS = 4096 };

static void count(int teams) {
  long bins[BINS] = {0};
#pragma omp target teams distribute parallel for reduction(+ : bins) num_teams(teams) thread_limit(32)
  for (int i = 0; i < 2 * BINS; i++) bins[i % BINS] += !omp_is_initial_device();
  EXPECT(bins[0] == 2 && bins[BINS - 1] == 2);
}

int main(void) {
  count(4);
  long before = free_mebibytes();
#pragma omp parallel num_threads(16)
  count(4), count(1024);
  EXPECT(before - free_mebibytes() <= 192);
  return passed();
}
