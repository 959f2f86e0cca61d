// A team repeats a parallel reduction until its sum is large enough. LLVM's OpenMP optimizer takes the
// parallel region not to write the sum, so that on x86-64 the loop runs to its bound.
#include <omp.h>
#include <stdio.h>

int main(int argc, char **argv) {
  int width = 100 * argc, rounds[4], on_host = 1;
  static double cells[400];
  for (int i = 0; i < 400; i++) cells[i] = 1;

#pragma omp target teams num_teams(2) thread_limit(argc) map(from : rounds, on_host)
  {
    double sum = 0;
#pragma omp distribute
    for (int row = 0; row < 4; row++) {
      if (row == 0) on_host = omp_is_initial_device();
      for (sum = 0, rounds[row] = 0; sum < 1000 && rounds[row] < 50; rounds[row]++) {
        sum = 0;
#pragma omp parallel for reduction(+ : sum)
        for (int i = row * width; i < (row + 1) * width; i++) sum += cells[i] *= 2;
      }
    }
  }
  printf("on_host %d, rounds %d\n", on_host, rounds[3]);
  if (on_host || rounds[3] != 4) return 1;
  puts("ok");
}
