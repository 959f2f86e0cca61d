// Each step but the last is copied back.
// expect: lost-write level result_of_the_last_step.c:9

int main(void) {
  float level[16] = {0};
#pragma omp target data map(to : level)
  for (int step = 0; step < 3; step++) {
#pragma omp target update from(level)
#pragma omp target nowait
    level[5] += 1;
#pragma omp taskwait
  }
  return level[5] != 3;
}
