// What an application meets and a steady loop hides: its first construct, its first large copy, and time
// steps of short kernels. Only a fresh process has a first time, so each case is measured once.
#include <omp.h>
#include <unistd.h>

#include "measure.h"

enum { READING_MICROS = 400000, INPUT_BYTES = 32 << 20, CELLS = 1 << 16, STEPS = 5000 };

static double first_construct(void) {
  int on_host = 1;
  double start = micros();
#pragma omp target map(from : on_host)
  on_host = omp_is_initial_device();
  double took = micros() - start;
  require(!on_host, "the region ran on the host");
  return took;
}

static double first_copy(char *input) {
  double start = micros();
#pragma omp target enter data map(to : input[:INPUT_BYTES])
  return micros() - start;
}

// Two kernels, of which each needs the other's result. The copy at the end waits for them all.
static double step(void) {
  static double field[CELLS], smoothed[CELLS];
#pragma omp target enter data map(to : field, smoothed)
  double start = micros();
  for (int s = 0; s < STEPS; s++) {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < CELLS; i++) smoothed[i] = (field[(i + CELLS - 1) % CELLS] + field[(i + 1) % CELLS]) / 2;
#pragma omp target teams distribute parallel for
    for (int i = 0; i < CELLS; i++) field[i] = smoothed[i] + 1;
  }
#pragma omp target update from(field[:1])
  double took = (micros() - start) / STEPS;
  require(field[0] == STEPS, "step");
  return took;
}

int main(int argc, char **argv) {
  char *input = malloc(INPUT_BYTES);
  require(input != NULL, "host allocation");
  memset(input, 1, INPUT_BYTES);
  usleep(READING_MICROS); // a program reads its input before it offloads
  double construct = first_construct(), copy = first_copy(input);
  if (is_wanted("first_construct", argc, argv)) print_case("first_construct", construct, "us");
  if (is_wanted("first_copy", argc, argv)) print_case("first_copy", copy, "us");
  if (is_wanted("step", argc, argv)) print_case("step", step(), "us");
}
