// Objects and values of dependent types keep their meaning in loops and reductions.
#include "check.h"
#include <algorithm>
#include <complex>

using Complex = std::complex<double>;

struct Force {
  double x;
  explicit Force(double x) : x(x) {}
  Force &operator+=(double more) { return x += more, *this; }
};

// Its steps do not commute.
struct Digits {
  long value;
  void operator+=(int digit) { value = 10 * value + digit; }
};

struct Pair {
  double x, y;
  Pair operator+(const Pair &other) const { return {x + other.x, y + other.y}; }
};

// Every subscript gives the same element.
struct Funnel {
  long value;
  long &operator[](int) { return value; }
};

template <class T, class U> T sum_of(T all, const U *v, int n) {
#pragma acc kernels copyin(v[0:n])
  for (int i = 0; i < n; i++)
    all += v[i];
  return all;
}

template <class T> T product_of(const T *v, int n) {
  T all = 1;
#pragma acc kernels copyin(v[0:n])
  for (int i = 0; i < n; i++)
    all *= v[i];
  return all;
}

template <class T> T reduced_product(T all, T factor, int n) {
#pragma acc parallel loop reduction(* : all)
  for (int i = 0; i < n; i++)
    all *= factor;
  return all;
}

template <class T> T largest(const T *v, int n) {
  T best = v[0];
#pragma acc parallel loop reduction(max : best) copyin(v[0:n])
  for (int i = 0; i < n; i++)
    best = best < v[i] ? v[i] : best;
  return best;
}

// A parallel construct copies an object back, and not a scalar.
template <class T> T written(T target, T value) {
#pragma acc parallel loop
  for (int i = 0; i < 64; i++)
    if (i == 40)
      target = value;
  return target;
}

template <class T> T last_of(T last) {
#pragma acc kernels loop independent
  for (int i = 0; i < 9; i++)
    last = T(i);
  return last;
}

template <class T> __attribute__((noinline)) void set(T &target, int value) { target = T(value); }

// Functions write scalars of a dependent type through references.
template <class T> void passed_by_reference() {
  enum { N = 20000 };
  static T results[N];
  T scratch = 0, kept = 0, present = 0, seen = 0;
#pragma acc parallel loop copyout(results)
  for (int i = 0; i < N; i++) {
    set(scratch, i);
    set(results[i], 0);
    results[i] = scratch;
  }
  for (int i = 0; i < N; i++)
    CHECK(results[i] == i);
#pragma acc kernels
  set(kept, 7);
#pragma acc enter data copyin(present)
#pragma acc serial present(present)
  present = 8;
#pragma acc kernels
  seen = present;
#pragma acc exit data delete(present)
  CHECK(kept == 7 && seen == 8);
}

template <class T> struct Scaled {
  T *__restrict cells;
  int size;
  void scale(T by);
};

template <class U> void Scaled<U>::scale(U by) {
  if (size > 0)
#pragma acc kernels copy(cells[0:size])
    for (int i = 0; i < size; i++) {
      U product = cells[i] * by;
      cells[i] = product;
    }
  else
    size = 0;
}

template <class T> void scales() {
  T cells[3] = {1, 2, 3};
  Scaled<T>{cells, 3}.scale(2);
  CHECK(cells[2] == T(6));
}

enum Phase { FIRST = 1 };
static Phase &operator+=(Phase &phase, int step) { return phase = Phase((phase + 1) * step % 2); }

static void without_clauses() {
  const double fractions[4] = {1.5, 2.5, -3.5, 4.5};
  const int digits[6] = {1, 2, 3, 4, 5, 6};
  CHECK(sum_of(Force(1), fractions, 4).x == 6);
  CHECK(sum_of(Digits{7}, digits, 6).value == 7123456);
  CHECK(sum_of(100L, fractions, 4) == 103 && sum_of(1.0, digits, 6) == 22);

  Complex turns[8];
  for (auto &turn : turns)
    turn = {0, 1};
  CHECK(product_of(turns, 8) == 1.0);

  auto number = Digits{9};
  auto funnel = Funnel{0};
#pragma acc kernels
  {
    for (int i = 0; i < 6; i++)
      number += digits[i];
    for (int i = 0; i < 6; i++)
      funnel[i] = 10 * funnel[i] + i;
  }
  CHECK(number.value == 9123456 && funnel.value == 12345);
  CHECK(written(Digits{1}, Digits{2}).value == 2 && written(1, 2) == 1);
  CHECK(sum_of(FIRST, digits, 3) == 1 && last_of(Force(0)).x == 8);
  passed_by_reference<long>();
  scales<float>(), scales<int>(), scales<Complex>();
  CHECK(sum_of(1, digits, 6) == 22 && sum_of(0.5, fractions, 4) == 5.5 && product_of(digits, 6) == 720);
}

static void with_clauses() {
  Complex product(2, 0), products[2] = {3, 4}, *section = products, rows[4];
#pragma acc parallel loop reduction(* : product)
  for (int i = 0; i < 8; i++)
    product *= Complex(0, 1);
  CHECK(product == 2.0);
#pragma acc parallel loop reduction(* : section[0:2])
  for (int i = 0; i < 4; i++)
    section[i % 2] *= Complex(0, 1);
  CHECK(products[0] == -3.0 && products[1] == -4.0);
#pragma acc parallel loop gang copyout(rows)
  for (int i = 0; i < 4; i++) {
    Complex row = i;
#pragma acc loop vector reduction(* : row)
    for (int j = 0; j < 6; j++)
      row *= Complex(0, 1);
    rows[i] = row;
  }
  CHECK(rows[3] == -3.0);
  CHECK(reduced_product<Complex>(5, {0, 1}, 6) == -5.0 && reduced_product(3, 2, 4) == 48);

  const long values[4] = {-9, -3, -4, -8};
  CHECK(largest(values, 4) == -3);

  double peaks[3] = {-5, -5, -5};
#pragma acc parallel loop reduction(max : peaks[0:3])
  for (int i = 0; i < 4; i++)
    peaks[1] = std::max(peaks[1], -1.0 * i);
  CHECK(peaks[0] == -5 && peaks[1] == 0);

  Pair total{1, 2};
#pragma acc parallel loop reduction(+ : total)
  for (int i = 0; i < 10; i++)
    total = total + Pair{1, 2};
  CHECK(total.x == 11 && total.y == 22);
}

int main() {
  without_clauses();
  with_clauses();
  return finish();
}
