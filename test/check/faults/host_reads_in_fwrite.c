// The C library reads what was never copied back.
// expect: stale-data field[700] host_reads_in_fwrite.c:10 host_reads_in_fwrite.c:12
#include <stdio.h>
#include <stdlib.h>

int main(int count, char **arguments) {
  int n = 1000 * count;
  float *field = calloc(n, sizeof *field);
#pragma omp target enter data map(to : field[0 : n])
#pragma omp target
  field[700] = 1;
  fwrite(field, sizeof *field, n, fopen("/dev/null", "w"));
}
