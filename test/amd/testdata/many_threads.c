// Sixteen host threads offload at once, each with its own data and with one table that they share.
#include "check.h"

enum { THREADS = 16, ROUNDS = 3, N = 64 };

int main(void) {
  static int table[N];
  for (int i = 0; i < N; i++)
    table[i] = i;

#pragma omp parallel num_threads(THREADS)
  {
    CHECK(omp_get_num_threads() == THREADS);
    int me = omp_get_thread_num(), x[N] = {0};
    for (int round = 1; round <= ROUNDS; round++) {
#pragma omp target teams distribute parallel for thread_limit(N) map(to : table) map(tofrom : x)
      for (int i = 0; i < N; i++)
        x[i] += omp_is_initial_device() ? -1 : table[i] + me;
      for (int i = 0; i < N; i++)
        CHECK(x[i] == round * (i + me));
    }
  }
  puts("ok");
}
