// The update fills half of an array that was mapped alloc, and a kernel reads all of it.
// expect: uninitialized samples[50] partly_updated.c:9

int main(void) {
  double samples[100] = {0}, sum = 0;
#pragma omp target enter data map(alloc : samples)
#pragma omp target update to(samples[0 : 50])

#pragma omp target map(tofrom : sum)
  for (int i = 0; i < 100; i++) sum += samples[i];
#pragma omp target exit data map(release : samples)
  return 0;
}
