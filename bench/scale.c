// How the runtime's time and memory grow with the job. Exits with 1 if a bound is passed.
#include <omp.h>

#include "measure.h"

static double resident_bytes(void) {
  long pages = 0;
  FILE *file = fopen("/proc/self/statm", "r");
  require(file && fscanf(file, "%*d %ld", &pages) == 1, "reading /proc/self/statm");
  fclose(file);
  return pages * 4096.0;
}

static int report(const char *name, double figure, const char *unit, double bound) {
  printf("%s\t%.1f\t%s\t(bound %g)\n", name, figure, unit, bound);
  return figure <= bound;
}

// On a CPU device the figure includes the 8 bytes of each mapping's own data.
static double bytes_per_mapping(void) {
  enum { N = 1000000 };
  double *a = memset(malloc(N * sizeof *a), 1, N * sizeof *a), before = resident_bytes();
  for (int i = 0; i < N; i++) {
#pragma omp target enter data map(alloc : a[i : 1])
  }
  double each = (resident_bytes() - before) / N;
  require(omp_target_is_present(a + N - 1, omp_get_default_device()), "the last mapping");
  for (int i = 0; i < N; i++) {
#pragma omp target exit data map(release : a[i : 1])
  }
  free(a);
  return each;
}

static double growth_over(long regions) {
  long count = 0;
  double before = 0;
  for (long r = 0; r < regions; r++) {
    if (r == 1000) before = resident_bytes();
#pragma omp target map(tofrom : count)
    count += !omp_is_initial_device();
  }
  require(count == regions, "regions on the device");
  return (resident_bytes() - before) / 1024;
}

struct row {
  int length;
  double *values;
};
#pragma omp declare mapper(struct row r) map(r, r.values[0 : r.length])

static double mapper_micros(int n) {
  struct row *rows = malloc(n * sizeof *rows);
  for (int i = 0; i < n; i++) rows[i] = (struct row){4, calloc(4, sizeof(double))};
  double samples[SAMPLES];
  for (int s = 0; s < SAMPLES; s++) {
    double start = micros();
#pragma omp target map(tofrom : rows[0 : n])
    rows[n - 1].values[3]++;
    samples[s] = micros() - start;
  }
  require(rows[n - 1].values[3] == SAMPLES, "the mapper's last value");
  for (int i = 0; i < n; i++) free(rows[i].values);
  free(rows);
  qsort(samples, SAMPLES, sizeof *samples, ascending);
  return samples[SAMPLES / 2];
}

// The sizes take turns, so that a slow spell of the machine does not fall on one of them alone.
static double mapper_ratio(void) {
  double ratios[SAMPLES];
  for (int s = 0; s < SAMPLES; s++) {
    double few = mapper_micros(20000);
    ratios[s] = mapper_micros(200000) / few;
  }
  qsort(ratios, SAMPLES, sizeof *ratios, ascending);
  return ratios[SAMPLES / 2];
}

int main(void) {
  int within = report("ten_million_regions", growth_over(10000000), "KiB more memory", 1024);
  within &= report("million_mappings", bytes_per_mapping(), "bytes each", 250);
  within &= report("mapper_200000_over_20000", mapper_ratio(), "times as long", 15);
  return !within;
}
