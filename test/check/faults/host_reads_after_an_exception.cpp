// The read is in a handler, behind a switch and a virtual call.
// expect: stale-data cells[2] host_reads_after_an_exception.cpp:30
#include <iostream>
#include <stdexcept>
#include <vector>

struct Step {
  virtual int take(int way) {
    switch (way) {
    case 0: return 4;
    case 1: throw std::runtime_error(std::to_string(way));
    case 2: return std::cin.get();
    case 3: return std::cin.peek();
    case 4: return take(way + 5);
    }
    return 0;
  }
};

int main(int count, char **) {
  std::vector<double> store(8);
  double *cells = store.data();
  Step *volatile step = new Step;
#pragma omp target data map(tofrom : cells[0 : 8])
  try {
#pragma omp target
    cells[2] = 5;
    step->take(count);
  } catch (const std::exception &) {
    std::cout << store[2] << '\n';
  }
}
