// An update or an exit of what is wholly absent does nothing, and is no mistake.
#include <omp.h>
#include <stdio.h>

int main(void) {
  int cells[30] = {0}, onHost = 1;
  struct { int first, middle, last; } s = {0};
#pragma omp target enter data map(to : cells[10 : 10], s.first)
#pragma omp target update to(cells[0 : 10])
#pragma omp target update to(cells[20 : 10])
#pragma omp target update to(cells[12 : 4])
#pragma omp target update to(s.first, s.last)
#pragma omp target map(from : onHost)
  onHost = omp_is_initial_device();
#pragma omp target exit data map(release : cells[0 : 10])
#pragma omp target exit data map(release : cells[10 : 10], s.first, s.last)
  puts(onHost ? "ran on the host" : "ok");
}
