// The rank named by argument 1 maps less of an array than its kernel reads. It needs no MPI library.
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv) {
  const char *rank = getenv("PMI_RANK") ? getenv("PMI_RANK") : getenv("OMPI_COMM_WORLD_RANK");
  int *cells = calloc(2048, sizeof *cells), sum = 0, mapped = strcmp(rank, argv[1]) ? 2048 : 1024;
#pragma omp target map(to : cells[0 : mapped]) map(tofrom : sum)
  for (int i = 0; i < 2048; i++) sum += cells[i];
  return sum;
}
