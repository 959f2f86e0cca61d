// expect: stale-data same cause one_update_missing_for_many.c:11 overwrote

int main(void) {
  int rates[8] = {0}, seen = 0;
#pragma omp target data map(tofrom : rates)
  {
    rates[0] = rates[1] = 1;
#pragma omp target map(from : seen)
    seen = rates[0];
#pragma omp target map(from : seen)
    seen = rates[1];
  }
  return 0;
}
