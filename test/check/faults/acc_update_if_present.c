// expect: partly-mapped acc_update_if_present.c:8 level[0:64] level[0:32]
// flags: -fopenacc

int main(void) {
  int level[64] = {0};
#pragma acc data copy(level[0:32])
  {
#pragma acc update self(level[0:64]) if_present
  }
  return 0;
}
