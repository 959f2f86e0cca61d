// Members, templates, references, lambdas and namespaces keep their meaning in directives.
#include "check.h"

namespace settings {
double scale = 2;
}

template <typename T> class Field {
public:
  explicit Field(int n) : values{new T[n]()}, size(n) {
#pragma acc enter data copyin(this[0:1], values[0:size])
  }
  ~Field() {
#pragma acc exit data delete(values[0:size], this[0:1])
    delete[] values;
  }
  void add(T amount) {
#pragma acc parallel loop default(present)
    for (int i = 0; i < size; i++)
      (*this)[i] += amount * settings::scale;
  }
  T sum() const;
  T &operator[](int i) const { return values[i]; }

private:
  T *values;
  int size;
};

template <typename T> T Field<T>::sum() const {
  T total = 0;
#pragma acc parallel loop present(this) reduction(+ : total)
  for (int i = 0; i < size; i++)
    total += values[i];
  return total;
}

// Nothing maps the object itself.
struct Shallow {
  int *values, size;
  void count() {
#pragma acc parallel loop copyout(values[:size])
    for (int i = 0; i < size; i++)
      values[i] = i;
  }
};

template <typename F> void each(int n, F body) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    body(i);
}

static void accumulate(const int (&values)[16], long &sum) {
  const char *text = R"x(
#pragma acc this is no directive )" {
)x";
  CHECK(text[1] == '#');
#pragma acc data copy(sum)
#pragma acc serial
  for (auto value : values)
    sum += value * 1'000;
}

int main() {
  Field<double> field(50);
  field.add(1.5);
  CHECK(field.sum() == 150 && field[0] == 0);

  int values[16] = {};
  Shallow shallow{values, 16};
  shallow.count();
  CHECK(values[15] == 15 && shallow.values == values);

  long sum = 0;
  accumulate(values, sum);
  CHECK(sum == 120000);

  auto *p = values;
  const auto twice = [p](int n) {
#pragma acc kernels loop independent copy(p[0:n])
    for (int i = 0; i < n; i++)
      p[i] *= 2;
  };
  twice(16);
#pragma acc data copy(p[0:16])
  each(16, [p](int i) { p[i]++; });
  CHECK(values[15] == 31);
  return finish();
}
