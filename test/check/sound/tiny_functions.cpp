// Rows of functions that are each shorter than a jump, as a class with many trivial methods has.
#include <cstdio>
#include <omp.h>
#include <utility>

template <int> [[gnu::noinline]] int first_of(const int *values) { return *values; }
template <int> [[gnu::noinline, clang::minsize]] int zero(const int *) { return 0; } // these have no padding between them

using function = int (*)(const int *);

template <int... i> static int sum(const int *values, std::integer_sequence<int, i...>) {
  static volatile function all[] = {first_of<i>..., zero<i>...};
  int total = 0;
  for (function each : all) total += each(values);
  return total;
}

int main() {
  int value = 0;
#pragma omp target map(from : value)
  value = !omp_is_initial_device();
  puts(sum(&value, std::make_integer_sequence<int, 200>()) == 200 ? "ok" : "wrong");
}
