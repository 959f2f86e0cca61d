// An update is missing. The neighbours of the array are read all the time.
// expect: stale-data level[3] host_reads_its_stack.c:10 host_reads_its_stack.c:13
#include <stdio.h>

int main(void) {
  int level[64] = {0};
  volatile long busy = 0;
#pragma omp target data map(tofrom : level)
  {
#pragma omp target
    for (int i = 0; i < 64; i++) level[i] = 9;
    for (int i = 0; i < 1000000; i++) busy += i;
    printf("%d\n", level[3]);
  }
}
