// The second loop may start before the first has ended.
// expect: race cells missing_barrier.c:9 missing_barrier.c:11
int cells[64], mirrored[64];

int main(void) {
#pragma omp target parallel map(tofrom : cells, mirrored)
  {
#pragma omp for nowait
    for (int i = 0; i < 64; i++) cells[i] = i + 1;
#pragma omp for
    for (int i = 0; i < 64; i++) mirrored[i] = cells[63 - i];
  }
}
