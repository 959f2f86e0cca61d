// 100,000 mappings are live while kernels run. With an argument, one of them is stale.
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 100000, LENGTH = 8 };

int main(int count, char **arguments) {
  int *all = calloc(COUNT, LENGTH * sizeof *all), sum = 0;
  for (int *row = all; row < all + COUNT * LENGTH; row += LENGTH) {
#pragma omp target enter data map(to : row[0 : LENGTH])
  }
  if (count > 1) all[(COUNT - 100) * LENGTH] = 1;
  for (int *row = all; row < all + COUNT * LENGTH; row += 100 * LENGTH) {
#pragma omp target map(tofrom : sum)
    sum += ++row[0];
  }
  for (int *row = all; row < all + COUNT * LENGTH; row += LENGTH) {
#pragma omp target exit data map(from : row[0 : LENGTH])
  }
  puts(sum == COUNT / 100 ? "ok" : "wrong");
}
