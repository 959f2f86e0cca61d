// A strided update moves the elements that it names and no others, in both directions.
#include "expect.h"

enum { N = 12 };

int main(void) {
  int a[N][N] = {0};
#pragma omp target data map(tofrom : a)
  {
    for (int i = 0; i < N * N; i++) a[i / N][i % N] = 1;
#pragma omp target update to(a[2 : 3][1 : 4 : 3])
#pragma omp target
    for (int i = 0; i < N * N; i++) a[i / N][i % N] += 10;
#pragma omp target update from(a[0 : 4 : 3][0 : 5])
    for (int row = 0; row < N; row++)
      for (int column = 0; column < N; column++) {
        int sent = row >= 2 && row < 5 && column % 3 == 1, fetched = row % 3 == 0 && column < 5;
        EXPECT(a[row][column] == (fetched ? 10 + sent : 1));
      }
  }
  return passed();
}
