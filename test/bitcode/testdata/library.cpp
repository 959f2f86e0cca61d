// A program and its library, whose device code shares an inline function's variable and uses C++'s library.
#include <cstdio>
#include <omp.h>
#include <vector>

#pragma omp declare target
inline int &count() {
  static int value;
  return value;
}
#pragma omp end declare target

int add_in_library(int n);

#ifdef LIBRARY
int add_in_library(int n) {
  int on_device;
#pragma omp target map(from : on_device)
  count() += std::vector<int>(n, 2).back() * n, on_device = !omp_is_initial_device();
  return on_device;
}
#else
int main() {
  int on_device = add_in_library(20), total;
#pragma omp target map(from : total)
  total = count() += 2;
  std::printf(on_device && total == 42 && count() == 0 ? "ok\n" : "the total is %d\n", total);
}
#endif
