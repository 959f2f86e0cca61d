// The sum is mapped, and not reduced.
// expect: race teams reduction(<operator>: sum) missing_reduction.cpp:6
int main() {
  double sum = 0;
#pragma omp target teams distribute map(tofrom : sum)
  for (int i = 0; i < 1000; i++) sum += i;
}
