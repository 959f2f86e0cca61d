// The host changes what a task may still be sending.
// expect: missing-wait input[1] host_writes_before_wait.c:11 taskwait
int input[64], output[64];

int main(void) {
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp target map(to : input) map(from : output) nowait
    for (int i = 0; i < 64; i++) output[i] = input[i];
    input[1] = 5;
  }
}
