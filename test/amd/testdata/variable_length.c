// Each iteration has an array whose length is known only at run time.
#include "check.h"

int main(int count, char **arguments) {
  int length = 20 + count, right = 0;
#pragma omp target teams distribute parallel for reduction(+ : right)
  for (int i = 0; i < 300; i++) {
    int cells[length];
    for (int j = 0; j < length; j++) cells[j] = i + j;
    right += cells[i % length] == i + i % length && !omp_is_initial_device();
  }
  CHECK(right == 300);
  puts("ok");
}
