// The loop's stride is wrong, so it runs far past the mapped section. A GPU notices only an access
// that leaves the pages that the process holds.
#include <stdlib.h>

int main(void) {
  long n = 1 << 18, stride = 2 * n;
  int *weights = calloc(n, sizeof *weights);

#pragma omp target teams distribute parallel for map(tofrom : weights[0 : n])
  for (int i = 0; i < 2; i++)
    weights[i * stride] = i;
  return 0;
}
