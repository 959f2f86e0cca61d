// A std::vector is mapped as its three pointers.
// expect: host-pointer masses vector_in_a_kernel.cpp:10
// flags: -Wno-openmp-mapping
#include <vector>

int main() {
  std::vector<double> masses(100, 1);
  double total = 0;

#pragma omp target map(tofrom : total)
  for (int i = 0; i < 100; i++) total += masses[i];
}
