// The allocation lacks sizeof(double).
#include <openacc.h>

int main(void) {
  int n = 1000;
  double *scratch = acc_malloc(n);
#pragma acc parallel loop deviceptr(scratch)
  for (int i = 0; i < n; i++)
    scratch[i] = i;
  acc_free(scratch);
  return 0;
}
