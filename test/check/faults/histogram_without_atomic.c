// Iterations add to the same bins.
// expect: race bins atomic histogram_without_atomic.c:7
int bins[7];

int main(void) {
#pragma omp target teams distribute parallel for map(tofrom : bins)
  for (int i = 0; i < 1000; i++) bins[i % 7]++;
}
