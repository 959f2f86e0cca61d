#include "check.h"

int counter = 40;
int table[4] = {1, 2, 3, 4};
#pragma omp declare target(counter, table)

int main(void) {
  int device = -1;
  counter = 0; // The device's copy keeps its own initial value.
  table[2] = 30;
#pragma omp target update to(table[2 : 1])

#pragma omp target map(from : device)
  {
    counter += table[1] + table[2];
    device = omp_is_initial_device() ? -1 : omp_get_device_num();
  }

  CHECK(device == omp_get_default_device());
  CHECK(counter == 0);
#pragma omp target update from(counter)
  CHECK(counter == 72);
  puts("ok");
}
