// A Jacobi solver for Laplace's equation, in OpenACC when built with -fopenacc and in OpenMP otherwise.
// Usage: jacobi [side [sweeps]]. It prints the median time of a sweep over 7 samples.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { SAMPLES = 7 };

#ifdef _OPENACC
#include <openacc.h>
#define MODEL "openacc"

static int offloads(void) {
  int on_device = 0;
#pragma acc serial copyout(on_device)
  on_device = acc_on_device(acc_device_not_host);
  return on_device;
}

static double solve(double *grid, double *next, int n, int sweeps, double (*now)(void), double *seconds) {
  double error = 0;
#pragma acc data copy(grid[0:n * n]) create(next[0:n * n])
  {
    const double start = now();
    for (int sweep = 0; sweep < sweeps; sweep++) {
      error = 0;
#pragma acc parallel loop reduction(max : error)
      for (int j = 1; j < n - 1; j++) {
#pragma acc loop reduction(max : error)
        for (int i = 1; i < n - 1; i++) {
          next[j * n + i] = 0.25 * (grid[j * n + i + 1] + grid[j * n + i - 1] + grid[(j - 1) * n + i] + grid[(j + 1) * n + i]);
          error = fmax(error, fabs(next[j * n + i] - grid[j * n + i]));
        }
      }
#pragma acc parallel loop
      for (int j = 1; j < n - 1; j++) {
#pragma acc loop
        for (int i = 1; i < n - 1; i++)
          grid[j * n + i] = next[j * n + i];
      }
    }
    *seconds = now() - start;
  }
  return error;
}
#else
#include <omp.h>
#define MODEL "openmp"

static int offloads(void) {
  int on_device = 0;
#pragma omp target map(from : on_device)
  on_device = !omp_is_initial_device();
  return on_device;
}

static double solve(double *grid, double *next, int n, int sweeps, double (*now)(void), double *seconds) {
  double error = 0;
#pragma omp target data map(tofrom : grid[0:n * n]) map(alloc : next[0:n * n])
  {
    const double start = now();
    for (int sweep = 0; sweep < sweeps; sweep++) {
      error = 0;
#pragma omp target teams distribute parallel for collapse(2) reduction(max : error)
      for (int j = 1; j < n - 1; j++)
        for (int i = 1; i < n - 1; i++) {
          next[j * n + i] = 0.25 * (grid[j * n + i + 1] + grid[j * n + i - 1] + grid[(j - 1) * n + i] + grid[(j + 1) * n + i]);
          error = fmax(error, fabs(next[j * n + i] - grid[j * n + i]));
        }
#pragma omp target teams distribute parallel for collapse(2)
      for (int j = 1; j < n - 1; j++)
        for (int i = 1; i < n - 1; i++)
          grid[j * n + i] = next[j * n + i];
    }
    *seconds = now() - start;
  }
  return error;
}
#endif

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

static int ascending(const void *a, const void *b) { return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b); }

int main(int argc, char **argv) {
  const int n = argc > 1 ? atoi(argv[1]) : 4096, sweeps = argc > 2 ? atoi(argv[2]) : 100;
  if (n < 3 || n > 40000 || sweeps < 1) {
    fputs("usage: jacobi [side from 3 to 40000 [sweeps]]\n", stderr);
    return 2;
  }
  double *grid = calloc((size_t)n * n, sizeof *grid), *next = calloc((size_t)n * n, sizeof *next);
  if (!grid || !next || !offloads()) {
    fputs(grid && next ? "jacobi: there is no device\n" : "jacobi: out of memory\n", stderr);
    return 1;
  }
  for (int j = 0; j < n; j++)
    grid[j * n] = 1;
  double seconds[SAMPLES], error = 0;
  for (int sample = 0; sample < SAMPLES; sample++)
    error = solve(grid, next, n, sweeps, now, &seconds[sample]);
  qsort(seconds, SAMPLES, sizeof *seconds, ascending);
  printf("%s: side %d, %.1f us a sweep, error %.9e\n", MODEL, n, seconds[SAMPLES / 2] / sweeps * 1e6, error);
  return 0;
}
