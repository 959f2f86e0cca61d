#include <stdio.h>

static int data[4];

int main(void) {
#pragma omp target enter data map(to : data)
  for (int turn = 0; turn < 40; turn++) {
#pragma omp target
    data[0]++;
  }
#pragma omp target nowait
  data[0]++;
#pragma omp taskwait
#pragma omp target update from(data)
  puts(data[0] == 41 ? "ok" : "wrong");
}
