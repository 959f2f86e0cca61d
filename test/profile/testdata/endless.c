// Makes ten million records: each round has eight, on a range of the host that is new.
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>

enum { ROUNDS = 1250000, BYTES = 80 };

int main(void) {
  char *zeros = mmap(NULL, ROUNDS + BYTES, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (int round = 0; round < ROUNDS; round++) {
    char *part = zeros + round;
#pragma omp target enter data map(to : part[0:BYTES])
#pragma omp target exit data map(delete : part[0:BYTES])
  }
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  printf("%ld\n", usage.ru_maxrss >> 10);
}
