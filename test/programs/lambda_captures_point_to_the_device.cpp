// What a lambda captures by reference or by pointer, `this` too, is the device's copy in a region.
#include "expect.h"

template <class Body> void for_each(int count, Body body) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < count; i++) body(i);
}

struct Field {
  int offset = 3, cells[4] = {};

  int shifted(int value) {
    auto shift = [this](int x) { return x + offset; };
#pragma omp target map(tofrom : value)
    value = shift(value);
#pragma omp target map(tofrom : value) map(to : this[0 : 1])
    value = shift(value);
    return value;
  }

  void fill() {
    for_each(4, [this](int i) { cells[i] = i + offset; });
  }
};

int main() {
  Field field;
  EXPECT(field.shifted(1) == 7);

#pragma omp target data map(tofrom : field)
  {
    field.offset = 100;
    field.fill();
    EXPECT(field.cells[2] == 0);
  }
  EXPECT(field.cells[2] == 5);

  int scale = 2, results[4] = {}, *out = results;
#pragma omp target data map(to : scale) map(from : out[0 : 4])
  {
    scale = 100;
    for_each(4, [&scale, out](int i) { out[i] = i * scale; });
  }
  EXPECT(results[3] == 6);
  return passed();
}
