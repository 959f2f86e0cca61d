// Solves the heat equation on a square plate whose edges are held at zero, on an offload device.
//
//   heat [POINTS [STEPS]]
//
// The plate starts as a product of two sine waves. That shape only fades, at a known rate, so the
// result is checked against the exact solution.
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

// The time step over the squared grid spacing; the scheme is stable up to 1/4.
static const double RATIO = 0.2;

static int argument(int argc, char **argv, int index, int fallback, int least, int most) {
  if (index >= argc) return fallback;
  char *end;
  long value = strtol(argv[index], &end, 10);
  if (*end || value < least || value > most) {
    fprintf(stderr, "heat: '%s' is not a number from %d to %d\nusage: heat [POINTS [STEPS]]\n", argv[index], least, most);
    exit(2);
  }
  return (int)value;
}

static void advance(int n, const double *now, double *next) {
#pragma omp target teams distribute parallel for collapse(2) map(present, alloc : now[0 : n * n], next[0 : n * n])
  for (int y = 1; y < n - 1; y++)
    for (int x = 1; x < n - 1; x++) {
      int i = y * n + x;
      next[i] = now[i] + RATIO * (now[i - 1] + now[i + 1] + now[i - n] + now[i + n] - 4 * now[i]);
    }
}

static double total_heat(int n, const double *plate) {
  double sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum) map(present, alloc : plate[0 : n * n])
  for (int i = 0; i < n * n; i++) sum += plate[i];
  return sum / ((n - 1.0) * (n - 1.0));
}

static double shape(int n, int i) { return sin(M_PI * (i % n) / (n - 1)) * sin(M_PI * (i / n) / (n - 1)); }

int main(int argc, char **argv) {
  int n = argument(argc, argv, 1, 512, 8, 30000), steps = argument(argc, argv, 2, 1000, 1, 100000000);
  double *now = malloc(sizeof *now * n * n), *next = calloc((size_t)n * n, sizeof *next);
  if (!now || !next) {
    fputs("heat: out of memory\n", stderr);
    return 1;
  }
  for (int i = 0; i < n * n; i++) now[i] = shape(n, i);

  int on_host = 1;
#pragma omp target map(from : on_host)
  on_host = omp_is_initial_device();
  if (on_host)
    printf("%d x %d points, %d steps, on the host\n", n, n, steps);
  else
    printf("%d x %d points, %d steps, on device %d\n", n, n, steps, omp_get_default_device());

  double start = omp_get_wtime();
#pragma omp target enter data map(to : now[0 : n * n], next[0 : n * n])
  double before = total_heat(n, now);
  for (int step = 0; step < steps; step++) {
    advance(n, now, next);
    double *old = now;
    now = next, next = old;
  }
  double after = total_heat(n, now);
#pragma omp target exit data map(from : now[0 : n * n]) map(release : next[0 : n * n])
  double seconds = omp_get_wtime() - start;

  double spacing = 1.0 / (n - 1), exponent = 2 * M_PI * M_PI * steps * RATIO * spacing * spacing;
  double fade = exp(-exponent), error = 0;
  for (int i = 0; i < n * n; i++) {
    double difference = fabs(now[i] - fade * shape(n, i));
    if (!(difference <= error) && !isnan(error)) error = difference;
  }
  // The scheme is of second order in the spacing.
  double tolerance = 2 * exponent * fade * spacing * spacing + 1e-12;

  printf("heat fell from %.6f to %.6f in %.3f s\n", before, after, seconds);
  printf("largest error against the exact solution: %.1e (allowed: %.1e)\n", error, tolerance);
  free(now), free(next);
  int right = error <= tolerance && fabs(after - fade * before) <= tolerance;
  puts(right ? "ok" : "WRONG");
  return !right;
}
