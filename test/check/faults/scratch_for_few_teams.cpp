// Nothing limits the teams, and scratch has room for those of a CPU.
// expect: out-of-bounds partial scratch_for_few_teams.cpp:11
#include <omp.h>
#include <vector>

template <class T> void accumulate(const std::vector<T> &from, int rows) {
  std::vector<T> sums(512);
  const T *values = from.data();
  T *partial = sums.data();

#pragma omp target teams distribute map(to : values[0 : rows]) map(tofrom : partial[0 : 512])
  for (int row = 0; row < rows; row++) partial[omp_get_team_num()] = values[row];
}

int main() { accumulate(std::vector<float>(100000), 100000); }
