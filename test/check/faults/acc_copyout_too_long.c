// expect: partly-mapped acc_copyout_too_long.c:8 level[0:32] 128 after
// flags: -fopenacc
#include <openacc.h>

int main(void) {
  int level[64] = {0};
#pragma acc enter data copyin(level[0:32])
  acc_copyout(level, sizeof level);
  return 0;
}
