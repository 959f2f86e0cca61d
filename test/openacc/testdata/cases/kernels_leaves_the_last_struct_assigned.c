// A kernels loop that assigns a whole struct leaves its last value, and each iteration reads its own.
#include "../check.h"

enum { N = 20000 };
typedef struct { long x, y; } Pair;
static Pair pairs[N];
static long sums[N];

int main(void) {
  for (long i = 0; i < N; i++) pairs[i] = (Pair){i, 2 * i};
  for (int round = 0; round < 50; round++) {
    Pair last = {0}, scratch;
#pragma acc kernels
    for (int i = 0; i < N; i++) last = pairs[i];
#pragma acc kernels
    for (int i = 0; i < N; i++) scratch = pairs[i], sums[i] = scratch.x + scratch.y;
    CHECK(last.x == N - 1 && last.y == 2 * (N - 1));
    for (long i = 0; i < N; i++) CHECK(sums[i] == 3 * i);
  }
  return finish();
}
