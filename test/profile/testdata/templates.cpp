// One line that is two kernels.
#include <cstdio>
#include <vector>

template <typename T> int total(const T *data, int count) {
  int sum = 0;
#pragma omp target map(to : data[0:count]) map(tofrom : sum)
  for (int i = 0; i < count; i++) sum += data[i];
  return sum;
}

int main() {
  std::vector<char> small(100, 1);
  std::vector<double> large(1000, 1);
  int sum = 0;
  for (int round = 0; round < 3; round++) sum += total(small.data(), 100);
  for (int round = 0; round < 5; round++) sum += total(large.data(), 1000);
  std::puts(sum == 5300 ? "ok" : "wrong");
}
