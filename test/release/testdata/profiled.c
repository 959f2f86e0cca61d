// Makes each kind of record and of finding that a profile has, and then fails.
#include <omp.h>

enum { N = 512 };
static double source[N], field[N], spare[N];

int main(void) {
  struct {
    double *cells;
  } grid = {field};
  for (int i = 0; i < N; i++) source[i] = i;
#pragma omp target data map(to : spare)
  for (int step = 0; step < 3; step++) {
#pragma omp target teams distribute parallel for map(to : source, grid) map(tofrom : grid.cells[0:N])
    for (int i = 0; i < N; i++) grid.cells[i] += source[i];
  }
#pragma omp target data map(to : source)
  {
    void *copy = omp_target_alloc(sizeof source, 0);
    omp_target_memcpy(copy, omp_get_mapped_ptr(source, 0), sizeof source, 0, 0, 0, 0);
    omp_target_free(copy, 0);
#pragma omp target update from(source) nowait
#pragma omp taskwait
  }
  return 3;
}
