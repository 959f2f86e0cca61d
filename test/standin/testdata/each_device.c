// Prints what each device says of itself. With an argument, it only counts the devices.
#include <omp.h>
#include <stdio.h>

int visits;
#pragma omp declare target(visits)

int main(int argc, char **argv) {
  int devices = omp_get_num_devices();
  printf("%d devices\n", devices);
  if (argc > 1) return 0;
  for (int device = 0; device < devices || device == 0; device++) {
    int number = -1, on_host = 1, count = 0;
#pragma omp target device(device) map(from : number, on_host, count)
    {
      number = omp_get_device_num();
      on_host = omp_is_initial_device();
      count = ++visits;
    }
    if (on_host) puts("ran on the host");
    else printf("visit %d to device %d\n", count, number);
  }
}
