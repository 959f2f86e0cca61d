// The host sets a boundary inside the data region, whose end brings the old one back.
// expect: stale-data overwrote host's cells[0] copy_back_overwrites_host.c:6

int main(void) {
  double cells[64] = {0};
#pragma omp target data map(tofrom : cells)
  {
#pragma omp target
    for (int i = 1; i < 64; i++) cells[i] = i;
    cells[0] = 100;
  }
  return 0;
}
