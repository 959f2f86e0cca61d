#include "check.h"

enum { ROWS = 6 };

struct row {
  int length;
  double *cells;
};
#pragma omp declare mapper(struct row r) map(r, r.cells[0 : r.length])

int main(void) {
  struct row rows[ROWS];
  double *host_cells[ROWS];
  int on_device = 0;
  for (int r = 0; r < ROWS; r++) {
    rows[r] = (struct row){10 + r, host_cells[r] = malloc((10 + r) * sizeof(double))};
    for (int i = 0; i < rows[r].length; i++)
      rows[r].cells[i] = i;
  }

#pragma omp target teams distribute parallel for map(tofrom : rows[0 : ROWS], on_device)
  for (int r = 0; r < ROWS; r++) {
    for (int i = 0; i < rows[r].length; i++)
      rows[r].cells[i] += 100 * r;
    if (r == 0)
      on_device = !omp_is_initial_device();
  }

  CHECK(on_device);
  for (int r = 0; r < ROWS; r++) {
    CHECK(rows[r].cells == host_cells[r]);
    for (int i = 0; i < rows[r].length; i++)
      CHECK(rows[r].cells[i] == i + 100 * r);
  }
  puts("ok");
}
