// expect: uninitialized grid.flags
#include <stdbool.h>

struct {
  int count;
  bool flags[12];
} grid = {7};

int main(void) {
#pragma omp target enter data map(to: grid.count) map(alloc: grid.flags)
#pragma omp target map(to: grid.count) map(tofrom: grid.flags)
  for (int i = 0; i < grid.count; i++) grid.flags[i] = true;
#pragma omp target update from(grid.flags)
#pragma omp target exit data map(release: grid.count, grid.flags)
}
