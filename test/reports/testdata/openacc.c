// A fix must use the clauses that the program does.
#include <stdio.h>
#include <stdlib.h>

struct grid {
  int size;
  double *cells;
};

int main(void) {
  struct grid grid = {9, calloc(9, sizeof(double))};
  puts("before");
#pragma acc parallel loop copy(grid) // @openacc
  for (int i = 0; i < 9; i++) grid.cells[i] = 1;
}
