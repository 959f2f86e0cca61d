// Times kernels of several lengths with CUDA events of its own, and prints "line microseconds" for
// each. The events are on another stream, so they also take in the launch and the wait.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

enum { REPEATS = 41, N = 1 << 27, NON_BLOCKING = 1 };

static void *driver, *stream, *start, *stop;

#define CUDA(name, ...) \
  if (((int (*)())dlsym(driver, #name))(__VA_ARGS__)) fprintf(stderr, #name " failed\n"), exit(1)

static int by_value(const void *x, const void *y) { return (*(float *)x > *(float *)y) - (*(float *)x < *(float *)y); }

static void report(int line, void (*run)(double *, long), double *data, long amount) {
  float times[REPEATS];
  for (int i = 0; i < REPEATS; i++) {
    CUDA(cuEventRecord, start, stream);
    run(data, amount);
    CUDA(cuEventRecord, stop, stream);
    CUDA(cuEventSynchronize, stop);
    CUDA(cuEventElapsedTime, &times[i], start, stop);
  }
  qsort(times, REPEATS, sizeof *times, by_value);
  printf("%d %.1f\n", line, 1000 * times[REPEATS / 2]);
}

#define CHAIN(name) \
  enum { name##_line = __LINE__ }; \
  static void name(double *data, long steps) { _Pragma("omp target") { double x = *data; for (long i = 0; i < steps; i++) x = x * 0.999 + 1; *data = x; } }

CHAIN(brief)
CHAIN(middling)
CHAIN(lengthy)

enum { scale_line = __LINE__ + 2 };
static void scale(double *data, long count) {
#pragma omp target teams distribute parallel for
  for (long i = 0; i < count; i++) data[i] = 0.5 * data[i] + 1;
}

int main(void) {
  double *data = malloc(N * sizeof *data);
#pragma omp target enter data map(alloc : data[0:N])
  void *context;
  if (!(driver = dlopen("libcuda.so.1", RTLD_NOW))) return puts(dlerror()), 1;
  CUDA(cuDevicePrimaryCtxRetain, &context, 0);
  CUDA(cuCtxSetCurrent, context);
  CUDA(cuStreamCreate, &stream, NON_BLOCKING);
  CUDA(cuEventCreate, &start, 0);
  CUDA(cuEventCreate, &stop, 0);
  report(scale_line, scale, data, N);
  report(brief_line, brief, data, 100000);
  report(middling_line, middling, data, 400000);
  report(lengthy_line, lengthy, data, 2000000);
}
