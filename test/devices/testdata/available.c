// Prints the identity of each device, and whether a region runs on it.
#include <omp.h>
#include <stdio.h>

const char *omp_get_uid_from_device(int);

int main(void) {
  int on_device = 0;
#pragma omp target map(on_device)
  on_device = !omp_is_initial_device();
  printf("%s:", on_device ? "offloaded" : "on the host");
  for (int device = 0; device < omp_get_num_devices(); device++) printf(" %s", omp_get_uid_from_device(device));
  puts(".");
}
