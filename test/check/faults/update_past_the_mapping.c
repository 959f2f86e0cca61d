// expect: partly-mapped update_past_the_mapping.c:7 copied nothing totals[0:101] ends 4 after totals[0:100]

int main(void) {
  int totals[101] = {0};
#pragma omp target data map(tofrom : totals[0 : 100])
  {
#pragma omp target update from(totals[0 : 101])
  }
  return 0;
}
