// The result of a kernel is never fetched.
// expect: stale-data energy host_reads_a_global.c:9 host_reads_a_global.c:11
#include <stdio.h>

double energy = 1;
#pragma omp declare target(energy)

int main(void) {
#pragma omp target
  energy *= 2;
  printf("%g\n", energy);
}
