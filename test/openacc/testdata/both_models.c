// A program in both models, whose argument says which one's kernel follows a host pointer.
#include <stdlib.h>
#include <string.h>

struct grid {
  double *cells;
};

int main(int argc, char **argv) {
  struct grid grid = {calloc(100, sizeof(double))};
  int count = 0;
#pragma acc serial copy(count)
  count++;
#pragma omp target map(count)
  count++;
  if (!strcmp(argv[1], "openmp")) {
#pragma omp target map(grid)
    grid.cells[0] = count;
  } else {
#pragma acc serial copy(grid)
    grid.cells[0] = count;
  }
}
