// The C library reads what was never copied back.
// expect: stale-data field[700] host_reads_in_memcpy.c:11 host_reads_in_memcpy.c:13
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int count, char **arguments) {
  int n = 1000 * count;
  float *field = calloc(n, sizeof *field), *copy = calloc(n, sizeof *copy);
#pragma omp target enter data map(to : field[0 : n])
#pragma omp target
  field[700] = 1;
  memcpy(copy, field, n * sizeof *field), printf("%g\n", copy[n / 2]);
}
