// Kernels that outgrow their stack. They are compiled without optimization, which would remove that.
#include "cases.h"

static void large_local(void) {
  int last;
#pragma omp target map(from : last) // @large_local
  {
    char scratch[1500 << 20];
    last = scratch[0] = 1;
  }
}

static int descend(int depth) { return descend(depth + 1) + 1; }

static void recursion(void) {
#pragma omp target parallel num_threads(2) // @recursion
  if (omp_get_thread_num() == omp_get_num_threads() - 1) descend(0);
}

int main(int argc, char **argv) {
  CASE(large_local);
  CASE(recursion);
  return 2;
}
