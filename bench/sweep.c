// Other sizes, thread counts and kernels than offload_bench's, to show that speed there costs nothing here.
#include <omp.h>

#include "measure.h"

static int rounds_for(size_t bytes) { return bytes < 1 << 20 ? 300 : bytes < 1 << 28 ? 10 : 1; }

static double round_trip(size_t bytes) {
  size_t n = bytes / sizeof(long);
  long *a = memset(malloc(bytes), 0, bytes);
  int rounds = rounds_for(bytes);
  double start = micros();
  for (int r = 0; r < rounds; r++) {
#pragma omp target teams distribute parallel for map(tofrom : a[0 : n])
    for (size_t i = 0; i < n; i++) a[i]++;
  }
  double cost = (micros() - start) / rounds;
  require(a[0] == rounds && a[n - 1] == rounds, "round_trip");
  free(a);
  return cost;
}

static double threads(size_t count) {
  double start = micros();
#pragma omp parallel num_threads(count)
  round_trip(64 << 10);
  return (micros() - start) / count / rounds_for(64 << 10);
}

// Every thread maps the same table, which is present only while some region runs.
static double shared_table(size_t count) {
  static int table[4096] = {[5] = 1};
  double start = micros();
#pragma omp parallel num_threads(count)
  for (int r = 0; r < 200; r++) {
    int got = 0;
#pragma omp target map(to : table) map(from : got)
    got = table[5];
    require(got == 1, "shared_table");
  }
  return (micros() - start) / count / 200;
}

// Few bytes and much work on them: the kernel that host memory in place would slow down.
static double histogram(size_t n) {
  double start = micros();
  for (int r = 0; r < 300; r++) {
    int bins[64] = {0};
#pragma omp target teams distribute parallel for map(tofrom : bins)
    for (size_t i = 0; i < n; i++) {
#pragma omp atomic
      bins[i * 7 % 64]++;
    }
    require(bins[63] == n / 64, "histogram");
  }
  return (micros() - start) / 300;
}

enum kernel { STENCIL, MATRIX, REGISTERS, ROW_SUMS };
enum { SIDE = 2048, CELLS = SIDE * SIDE, INNER = 256, STATE = 48 };

static void launch(enum kernel which, double *a, double *b) {
  if (which == STENCIL) {
#pragma omp target teams distribute parallel for collapse(2)
    for (int i = 1; i < SIDE - 1; i++)
      for (int j = 1; j < SIDE - 1; j++)
        b[i * SIDE + j] = (a[i * SIDE + j - 1] + a[i * SIDE + j + 1] + a[(i - 1) * SIDE + j] + a[(i + 1) * SIDE + j]) / 4;
  } else if (which == MATRIX) {
#pragma omp target teams distribute parallel for collapse(2)
    for (int i = 0; i < SIDE; i++)
      for (int j = 0; j < SIDE; j++) {
        double sum = 0;
        for (int k = 0; k < INNER; k++) sum += a[i * SIDE + k] * a[k * SIDE + j];
        b[i * SIDE + j] = sum / INNER;
      }
  } else if (which == REGISTERS) {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < CELLS; i++) {
      double state[STATE], sum = 0;
      for (int k = 0; k < STATE; k++) state[k] = a[(i + k) % CELLS];
      for (int step = 0; step < 8; step++)
#pragma unroll
        for (int k = 0; k < STATE; k++) state[k] = state[k] * state[(k + 7) % STATE];
      for (int k = 0; k < STATE; k++) sum += state[k];
      b[i] = sum / STATE;
    }
  } else {
#pragma omp target teams distribute
    for (int row = 0; row < CELLS / INNER; row++) {
      double sum = 0;
#pragma omp parallel for reduction(+ : sum)
      for (int j = 0; j < INNER; j++) sum += a[row * INNER + j];
      b[row] = sum / INNER;
    }
  }
}

static double kernel(size_t which) {
  double *a = malloc(CELLS * sizeof *a), *b = calloc(CELLS, sizeof *b), cost;
  for (int i = 0; i < CELLS; i++) a[i] = 1;
#pragma omp target data map(to : a[0 : CELLS]) map(tofrom : b[0 : CELLS])
  {
    double start = micros();
    for (int r = 0; r < 5; r++) launch(which, a, b);
    cost = (micros() - start) / 5;
  }
  require(b[SIDE + 1] == 1, "kernel");
  free(a), free(b);
  return cost;
}

static double dot(double *a, double *b, size_t n) {
  double sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (size_t i = 0; i < n; i++) sum += a[i] * b[i];
  return sum;
}

static double moments(double *a, double *b, size_t n) {
  double sum = 0, squares = 0, largest = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum, squares) reduction(max : largest)
  for (size_t i = 0; i < n; i++) sum += a[i], squares += a[i] * a[i], largest = b[i] > largest ? b[i] : largest;
  return (sum + squares) / 2 * largest;
}

enum reduction { DOT, MOMENTS };

static double long_reduction(size_t which) {
  size_t n = 1 << 25;
  double *a = malloc(n * sizeof *a), *b = malloc(n * sizeof *b), cost;
  for (size_t i = 0; i < n; i++) a[i] = b[i] = 1;
#pragma omp target data map(to : a[0 : n], b[0 : n])
  {
    double start = micros();
    for (int r = 0; r < 5; r++) require((which == DOT ? dot : moments)(a, b, n) == n, "long_reduction");
    cost = (micros() - start) / 5;
  }
  free(a), free(b);
  return cost;
}

static const bench_case cases[] = {
    {"trip_8B", "us", round_trip, 8},            {"trip_4KiB", "us", round_trip, 4 << 10},
    {"trip_64KiB", "us", round_trip, 64 << 10},  {"trip_512KiB", "us", round_trip, 512 << 10},
    {"trip_1MiB", "us", round_trip, 1 << 20},    {"trip_4MiB", "us", round_trip, 4 << 20},
    {"trip_32MiB", "us", round_trip, 32 << 20},  {"trip_4GiB", "us", round_trip, 4ul << 30},
    {"threads_2", "us", threads, 2},             {"threads_8", "us", threads, 8},
    {"threads_32", "us", threads, 32},           {"shared_table_32", "us", shared_table, 32},
    {"histogram", "us", histogram, 1 << 16},     {"stencil", "us", kernel, STENCIL},
    {"matrix", "us", kernel, MATRIX},            {"registers", "us", kernel, REGISTERS},
    {"row_sums", "us", kernel, ROW_SUMS},        {"dot", "us", long_reduction, DOT},
    {"moments", "us", long_reduction, MOMENTS},
};

int main(int argc, char **argv) {
  int on_host = 1;
#pragma omp target map(from : on_host)
  on_host = omp_is_initial_device();
  require(!on_host, "the region ran on the host");
  run_cases(cases, sizeof cases / sizeof *cases, argc, argv);
}
