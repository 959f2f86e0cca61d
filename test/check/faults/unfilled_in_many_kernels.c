// expect: uninitialized same cause unfilled_in_many_kernels.c:10 copied back

int main(void) {
  int sums[8], first = 0;
#pragma omp target data map(from : sums)
  {
#pragma omp target map(from : first)
    first = sums[0];
#pragma omp target map(from : first)
    first = sums[1];
  }
  return 0;
}
