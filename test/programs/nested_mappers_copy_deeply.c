// Mappers nest, serve enter data, update and exit data, and work past the 65,535 components that a
// member-of index can name.
#include "expect.h"

struct row {
  int length, *values;
};
struct table {
  int count;
  struct row *rows;
};
#pragma omp declare mapper(struct row r) map(r, r.values[0 : r.length])
#pragma omp declare mapper(struct table t) map(t, t.rows[0 : t.count])

enum { ROWS = 30000, LENGTH = 3 };

int main(void) {
  struct table t = {ROWS, malloc(ROWS * sizeof *t.rows)};
  struct row *rows = t.rows;
  for (int i = 0; i < ROWS; i++) rows[i] = (struct row){LENGTH, calloc(LENGTH, sizeof(int))};
  int *last = rows[ROWS - 1].values;

#pragma omp target enter data map(to : t)
  for (int i = 0; i < ROWS; i++) rows[i].values[1] = i;
#pragma omp target update to(t)
#pragma omp target teams distribute parallel for
  for (int i = 0; i < ROWS; i++) t.rows[i].values[2] = t.rows[i].values[1] + 1;
  EXPECT(last[2] == 0 && is_present(last));
#pragma omp target exit data map(from : t)

  EXPECT(t.rows == rows && rows[ROWS - 1].values == last);
  for (int i = 0; i < ROWS; i++) EXPECT(rows[i].values[2] == i + 1 && !is_present(rows[i].values));
  EXPECT(!is_present(&t) && !is_present(rows));
  return passed();
}
