// One mistake for each report in docs/debugging.md. The argument chooses it.
#include <omp.h>
#include <stdlib.h>
#include <string.h>

struct grid {
  int size;
  double *cells;
};

void smooth(struct grid grid) {
#pragma omp target teams distribute parallel for map(tofrom : grid)
  for (int i = 0; i < grid.size; i++) grid.cells[i] = i;
}

void peek(void) {
  volatile double *buffer = omp_target_alloc(4096, omp_get_default_device());
  buffer[1] = 2;
}

void grow(float *samples) {
#pragma omp target enter data map(to : samples[0 : 100])
#pragma omp target map(tofrom : samples[0 : 200])
  samples[150] = 1;
}

void fetch(float *samples) {
#pragma omp target update from(present : samples[0 : 200])
}

void hoard(float *samples, float *history, long steps) {
#pragma omp target enter data map(to : samples[0 : 200])
#pragma omp target enter data map(alloc : history[0 : steps])
}

void release(void) {
  char *buffer = omp_target_alloc(4096, 0);
  omp_target_free(buffer + 16, 0);
  exit(0);
}

void await(void) {
  volatile int ready = 0;
#pragma omp target map(to : ready)
  while (!ready) {
  }
}

int main(int argc, char **argv) {
  const char *mistake = argc > 1 ? argv[1] : "";
  float *samples = calloc(200, sizeof *samples);
  if (!strcmp(mistake, "smooth")) smooth((struct grid){100, calloc(100, sizeof(double))});
  if (!strcmp(mistake, "peek")) peek();
  if (!strcmp(mistake, "grow")) grow(samples);
  if (!strcmp(mistake, "fetch")) fetch(samples);
  if (!strcmp(mistake, "hoard")) hoard(samples, calloc(200, sizeof *samples), 1L << 40);
  if (!strcmp(mistake, "release")) release();
  if (!strcmp(mistake, "await")) await();
}
