// The second task depends on the wrong variable.
// expect: missing-wait first[0] two_tasks.c:9 two_tasks.c:11 depend(inout:
int first[64], second[64];

int main(void) {
#pragma omp target data map(alloc : first) map(from : second)
  {
#pragma omp target nowait depend(out : first)
    for (int i = 0; i < 64; i++) first[i] = i;
#pragma omp target nowait depend(out : second)
    for (int i = 0; i < 64; i++) second[i] = first[i];
#pragma omp taskwait
  }
}
