// Names that would be markup if a page took them as such.
#include <cstdio>
#include <vector>

template <typename T> struct Field {
  static int sum(const T &values) {
    const int *data = values.data();
    int total = 0;
#pragma omp target map(to : data[0:static_cast<int>(values.size())]) map(tofrom : total)
    for (int i = 0; i < 100000; i++) total += data[i];
    return total;
  }
};

static int oddly_named(const std::vector<int> &values);

int main() {
  std::vector<int> ones(100000, 1);
  int total = 0;
  for (int round = 0; round < 20; round++) total += Field<std::vector<int>>::sum(ones);
  std::puts(total + oddly_named(ones) == 2000001 ? "ok" : "wrong");
}

#line 1 "</script><img src=x onerror=alert(1)>.cpp"
static int oddly_named(const std::vector<int> &values) {
  int one = 0;
#pragma omp target map(from : one)
  one = 1;
  return one;
}
