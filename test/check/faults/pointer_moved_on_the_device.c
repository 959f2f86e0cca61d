// expect: lost-write cursor
#include <stdio.h>

int main(void) {
  int values[8] = {0};
  struct {
    int *at;
  } cursor = {values};
#pragma omp target map(to : cursor, values)
  cursor.at = &values[5];
  printf("%td\n", cursor.at - values);
}
