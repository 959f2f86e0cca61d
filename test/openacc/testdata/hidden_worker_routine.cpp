// Each gang has one thread, which the gang loop takes, since a functor hides the routine from it.
#include "check.h"

enum { ROWS = 512, COLUMNS = 8 };

#pragma acc routine worker
void count(int *row) {
#pragma acc loop worker
  for (int j = 0; j < COLUMNS; j++)
    row[j] += j;
}

int main() {
  static int table[ROWS][COLUMNS];
  auto each_row = [](int *row) { count(row); };
#pragma acc parallel loop gang num_gangs(ROWS) num_workers(4) copy(table)
  for (int i = 0; i < ROWS; i++)
    each_row(table[i]);
  for (auto &row : table)
    for (int j = 0; j < COLUMNS; j++)
      CHECK(row[j] == j);
  return finish();
}
