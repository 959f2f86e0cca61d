// What the benchmark programs share. Each prints "case<TAB>median<TAB>unit" for the cases named on
// its command line, or for all of them.
#pragma once
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { SAMPLES = 5 };

static inline void require(int holds, const char *what) {
  if (holds) return;
  fprintf(stderr, "wrong result: %s\n", what);
  exit(1);
}

static inline double micros(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

static inline int ascending(const void *a, const void *b) {
  double x = *(const double *)a, y = *(const double *)b;
  return (x > y) - (x < y);
}

typedef struct {
  const char *name, *unit;
  double (*measure)(size_t);
  size_t parameter;
} bench_case;

static inline int is_wanted(const char *name, int argc, char **argv) {
  int wanted = argc == 1;
  for (int i = 1; i < argc; i++) wanted |= !strcmp(argv[i], name);
  return wanted;
}

static inline void print_case(const char *name, double value, const char *unit) {
  printf("%s\t%.3f\t%s\n", name, value, unit);
  fflush(stdout);
}

static inline void run_cases(const bench_case *cases, size_t count, int argc, char **argv) {
  for (const bench_case *c = cases; c < cases + count; c++) {
    if (!is_wanted(c->name, argc, argv)) continue;
    double samples[SAMPLES];
    c->measure(c->parameter);
    for (int s = 0; s < SAMPLES; s++) samples[s] = c->measure(c->parameter);
    qsort(samples, SAMPLES, sizeof *samples, ascending);
    print_case(c->name, samples[SAMPLES / 2], c->unit);
  }
}
