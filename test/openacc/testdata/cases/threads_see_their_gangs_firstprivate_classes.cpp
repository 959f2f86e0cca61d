// A gang's threads read its own copy of an object, in a template, and under a qualified name.
#include "../check.h"

struct Scale {
  int by;
  int *own = &by;
  explicit Scale(int by) : by(by) {}
  Scale(const Scale &other) : by(other.by) {}
};

struct Grid {
  int offsets[3] = {1, 2, 3};

  void fill(int *cells) {
#pragma acc parallel loop gang firstprivate(offsets) copyout(cells[0:12])
    for (int i = 0; i < 4; i++) {
      const int first = 10 * i;
#pragma acc loop vector
      for (int j = 0; j < 3; j++) cells[3 * i + j] = first + this->offsets[j];
    }
  }
};

template <class T> void scale(int *cells, T factor) {
  const int extra[3] = {0, 100, 200};
#pragma acc parallel loop gang firstprivate(factor, extra) copy(cells[0:12])
  for (int i = 0; i < 4; i++) {
    int *row = cells + 3 * i;
#pragma acc loop vector
    for (int j = 0; j < 3; j++) row[j] = row[j] * *factor.own + extra[j];
  }
}

int main() {
  int cells[12];
  Grid().fill(cells);
  scale(cells, Scale(7));
  for (int i = 0; i < 12; i++) CHECK(cells[i] == (i / 3 * 10 + i % 3 + 1) * 7 + i % 3 * 100);
  return finish();
}
