// The C library reads what was never copied back.
// expect: stale-data field[700] host_reads_in_write.c:12 host_reads_in_write.c:14
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int count, char **arguments) {
  int n = 1000 * count;
  float *field = calloc(n, sizeof *field);
#pragma omp target enter data map(to : field[0 : n])
#pragma omp target
  field[700] = 1;
  return write(open("/dev/null", O_WRONLY), field, n * sizeof *field) < 0;
}
