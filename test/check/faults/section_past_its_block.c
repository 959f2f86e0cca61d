// The section is twice as long as the block of calloc.
// expect: out-of-bounds weights 400 section_past_its_block.c:7
#include <stdlib.h>

int main(int count, char **arguments) {
  int n = 100 * count, *weights = calloc(n, sizeof *weights), *volatile neighbour = calloc(4 * n, sizeof *neighbour);
#pragma omp target map(to : weights[0 : 2 * n])
  weights[0] = 7;
}
