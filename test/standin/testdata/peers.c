// Copies part of an array from the first GPU to the second, behind a kernel that writes it.
#include <omp.h>
#include <stdio.h>

enum { N = 1 << 18, SKIPPED = 3 };

int main(void) {
  int *first = omp_target_alloc(N * sizeof(int), 0), *second = omp_target_alloc(N * sizeof(int), 1), wrong = 0;
  for (int round = 0; round < 2; round++) {
#pragma omp target device(0) is_device_ptr(first)
    for (int i = 0; i < N; i++) first[i] = i + round;
    if (omp_target_memcpy(second, first, (N - SKIPPED) * sizeof(int), 0, SKIPPED * sizeof(int), 1, 0)) return 1;
#pragma omp target device(1) is_device_ptr(second) map(tofrom : wrong)
    for (int i = 0; i < N - SKIPPED; i++) wrong += second[i] != i + SKIPPED + round || omp_is_initial_device();
  }
  puts(wrong ? "wrong" : "ok");
}
