// An inline variable, a template's static member and an inline function's static variable each have
// one value on the device, though a library and the program both hold a copy.
// test-linked: LIBRARY
#include "expect.h"

#pragma omp begin declare target
inline int level = 1;
inline int large[5000];
template <class T> struct Pool {
  static T used;
};
template <class T> T Pool<T>::used = 10;
inline int &calls() {
  static int count = 100;
  return count;
}
#pragma omp end declare target

struct Seen {
  int level, last, used, calls;
  bool is(int steps, int first) const { return level == first + steps && last == steps && used == 10 + steps && calls == 100 + steps; }
};

template <int> Seen step() {
  Seen seen = {};
#pragma omp target map(seen)
  if (!omp_is_initial_device()) seen = {++level, ++large[4999], ++Pool<int>::used, ++calls()};
  return seen;
}

template <int> void count_in_parallel() {
#pragma omp target teams distribute parallel for num_teams(2) thread_limit(1)
  for (int i = 0; i < 100; i++) {
#pragma omp atomic
    level++;
  }
}

Seen step_in_library();
void count_in_library();

#ifdef LIBRARY
Seen step_in_library() { return step<0>(); }
int &calls_on_host() { return calls(); }
void count_in_library() { count_in_parallel<0>(); }
#else
int main() {
  level = 5;
#pragma omp target update to(level)
  level = 1000;
  EXPECT(step<1>().is(1, 5) && step_in_library().is(2, 5) && step<1>().is(3, 5) && step_in_library().is(4, 5));
#pragma omp target update from(level, large)
  EXPECT(level == 9 && large[4999] == 4 && calls() == 100);

#pragma omp parallel for num_threads(4)
  for (int i = 0; i < 20; i++) i % 2 ? count_in_library() : count_in_parallel<1>();
#pragma omp target update from(level)
  EXPECT(level == 2009);
  return passed();
}
#endif
