// The second task sends what the first may not have brought yet.
// expect: missing-wait first[1] two_tasks_that_copy.c:6 two_tasks_that_copy.c:9
int first[64], second[64];

int main(void) {
#pragma omp target nowait map(from : first)
  for (int i = 0; i < 64; i++) first[i] = i;
#pragma omp target nowait map(to : first) map(from : second)
  second[0] = first[1], __builtin_memset(second + 1, 0, 63 * sizeof *second);
#pragma omp taskwait
}
