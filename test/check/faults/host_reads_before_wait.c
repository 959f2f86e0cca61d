// The host reads what a queue is still bringing.
// expect: missing-wait level[3] host_reads_before_wait.c:11 wait(1)
// flags: -fopenacc
#include <stdio.h>

int main(void) {
  int level[64] = {0};
#pragma acc parallel loop copy(level) async(1)
  for (int i = 0; i < 64; i++) level[i] = 9;
#pragma acc wait(2)
  printf("%d\n", level[3]);
#pragma acc wait(1)
}
