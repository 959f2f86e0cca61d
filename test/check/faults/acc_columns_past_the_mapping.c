// expect: partly-mapped acc_columns_past_the_mapping.c:8 only a part grid[0:4][0:8]
// flags: -fopenacc

int main(void) {
  double grid[8][8] = {0};
#pragma acc data copy(grid[0:4][0:8])
  {
#pragma acc update device(grid[0:8][0:2]) if_present
  }
  return 0;
}
