// After many right steps the host changes one element, which a vectorized loop then reads.
// expect: stale-data heat[777] one_stale_element.cpp:13
#include <vector>

int main() {
  std::vector<int> storage(4096, 1);
  int *heat = storage.data(), total = 0;

#pragma omp target data map(to : heat[0 : 4096])
  for (int step = 0; step < 50; step++) {
    if (step == 40) heat[777] = 2;

#pragma omp target teams distribute parallel for reduction(+ : total)
    for (int i = 0; i < 4096; i++) total += heat[i];
  }
}
