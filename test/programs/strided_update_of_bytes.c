// Sections of single bytes look alike in the descriptors of clang 22 and 23, whose offsets differ in their unit.
#include <string.h>

#include "expect.h"

static char grid[12][8], seen[12][8];

// Sends [row : rows : row_step][column : columns : column_step], and expects the device to have that and no more.
#define EXPECT_UPDATE(row, rows, row_step, column, columns, column_step)                           \
  do {                                                                                             \
    char want[12][8] = {{0}};                                                                      \
    memset(grid, 0, sizeof grid);                                                                  \
    PRAGMA(omp target update to(grid))                                                             \
    memset(grid, 1, sizeof grid);                                                                  \
    PRAGMA(omp target update to(grid[row : rows : row_step][column : columns : column_step]))      \
    for (int r = 0; r < rows; r++)                                                                 \
      for (int c = 0; c < columns; c++) want[row + r * row_step][column + c * column_step] = 1;    \
    EXPECT(device_has(want));                                                                      \
  } while (0)
#define PRAGMA(text) _Pragma(#text)

static int device_has(char want[12][8]) {
  int on_host = 1;
#pragma omp target map(from : seen, on_host)
  {
    for (int i = 0; i < 12 * 8; i++) seen[i / 8][i % 8] = grid[i / 8][i % 8];
    on_host = omp_is_initial_device();
  }
  return !on_host && !memcmp(seen, want, sizeof seen);
}

int main(void) {
#pragma omp target data map(alloc : grid)
  {
    EXPECT_UPDATE(1, 3, 1, 1, 3, 2);
    EXPECT_UPDATE(8, 2, 1, 0, 2, 3);
    EXPECT_UPDATE(0, 3, 2, 0, 2, 1);
#if __clang_major__ >= 23 // an earlier one loses an outer dimension's lower bound in its step
    EXPECT_UPDATE(1, 3, 3, 2, 2, 4);
#endif
  }
  return passed();
}
