// A minimum or maximum over infinities, or over nothing, is exact.
#include "../check.h"
#include <math.h>

int main(void) {
  for (int n = 0; n <= 300; n += 300) {
    double high = -INFINITY, kept = 5;
    float low = INFINITY;
#pragma acc parallel loop reduction(max : high, kept) reduction(min : low)
    for (int i = 0; i < n; i++) high = fmax(high, -INFINITY), kept = fmax(kept, -i), low = fminf(low, INFINITY);
    CHECK(high == -INFINITY && kept == 5 && low == INFINITY);
  }
  return finish();
}
