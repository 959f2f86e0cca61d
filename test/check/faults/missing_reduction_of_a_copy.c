// No clause names the sum, so clang gives each thread a copy, and its optimizer drops the loop.
// expect: race reduction(<operator>: sum) missing_reduction_of_a_copy.c:6
int main(void) {
  double sum = 0;
#pragma omp target teams distribute parallel for
  for (int i = 0; i < 1000; i++) sum += i;
}
