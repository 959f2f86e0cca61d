// The exit depends only on the task that joins two others, and must still be the last to leave the mapping.
#include <omp.h>
#include <stdio.h>

int main(void) {
  int parts[4];
  char left, right, joined;
  for (int round = 0; round < 20; round++) {
    parts[0] = parts[1] = parts[2] = parts[3] = 0;
#pragma omp target enter data map(to : parts)
#pragma omp target nowait depend(out : left) map(alloc : parts)
    parts[0] = round;
#pragma omp target nowait depend(out : right) map(alloc : parts)
    parts[1] = 1;
#pragma omp target nowait depend(in : left, right) depend(out : joined) map(alloc : parts)
    parts[2] = parts[0] + parts[1], parts[3] = !omp_is_initial_device();
#pragma omp target exit data nowait depend(in : joined) map(from : parts)
#pragma omp taskwait
    if (parts[2] != round + 1 || !parts[3]) return printf("round %d gave %d\n", round, parts[2]), 1;
  }
  puts("ok");
}
