// Threads race to one array reduction, and then the program needs nearly all of a 256 MiB device.
#include <omp.h>
#include <stdio.h>

enum { BINS = 4096 };

int main(void) {
#pragma omp parallel num_threads(4)
  {
    long bins[BINS] = {0};
#pragma omp barrier
#pragma omp target teams distribute parallel for reduction(+ : bins) num_teams(2048) thread_limit(32)
    for (int i = 0; i < BINS; i++) bins[i]++;
  }
  puts(omp_target_alloc(240 << 20, 0) ? "ok" : "the reductions' memory was kept");
}
