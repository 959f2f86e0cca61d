int result[4], work[4], out;

int main(void) {
#pragma omp target map(to : result, work) map(from : out)
  result[1] = 3, *(volatile int *)work = 2, out = *(volatile int *)work;
}
