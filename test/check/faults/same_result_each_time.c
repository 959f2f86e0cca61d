// A benchmark repeats one kernel, whose result is mapped to.
// expect: lost-write sum[1] same_result_each_time.c:10

int main(void) {
  static double a[100000], sum[100000];
  for (int i = 0; i < 100000; i++) a[i] = i;

#pragma omp target data map(to : a, sum)
  for (int round = 0; round < 3; round++) {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < 100000; i++) sum[i] = a[i] + a[i];
  }
  return sum[1] != 2;
}
