// A gang routine runs each iteration once, however it is called, on the device and on the host.
#include "check.h"
#include "gang_library.h"

enum { N = 100 };

#pragma acc routine gang
template <class T> void bump(T *cells, int n) {
#pragma acc loop gang
  for (int i = 0; i < n; i++) {
    if (cells[i] < 0)
      goto skipped;
#pragma acc loop vector
    for (int j = i; j <= i; j++)
      cells[j]++;
  skipped:;
  }
}

#pragma acc routine gang
static void bump_uncounted(int *cells, int n) {
#pragma acc loop gang
  for (int i = 0, j = 0; i < n; i++, j++)
    cells[j]++;
}

struct Job {
#pragma acc routine gang
  void operator()(int *cells, int n) const {
#pragma acc loop gang(static : 3) vector
    for (int i = 0; i < n; i++)
      cells[i]++;
  }
#pragma acc routine gang
  void run(int *cells, int n) const { bump(cells, n); }
};

// Its function has the name of a gang routine, and is none.
struct Plain {
  void run(int *cells, int n) const {
    for (int i = 0; i < n; i++)
      cells[i]++;
  }
};

template <class F> void apply(const F &f, int *cells, int n) { f(cells, n); }

static void check_and_clear(int *cells, int expected) {
  for (int i = 0; i < N; i++) {
    CHECK(cells[i] == expected);
    cells[i] = 0;
  }
}

// Makes a call from a construct, from a loop in a construct, and from the host.
#define EVERYWHERE(call)                                                                                     \
  do {                                                                                                       \
    _Pragma("acc parallel copy(cells)") { call(cells, N); }                                                  \
    check_and_clear(cells, 1);                                                                               \
    _Pragma("acc parallel loop copy(cells)") for (int part = 0; part < 4; part++) call(cells + 25 * part, 25); \
    check_and_clear(cells, 1);                                                                               \
    call(cells, N);                                                                                          \
    check_and_clear(cells, 1);                                                                               \
  } while (0)

int main() {
  int cells[N] = {};
  Job job;
  Plain plain;
  Elsewhere elsewhere;
#pragma acc routine gang
  auto declared = [](int *v, int n) {
#pragma acc loop
    for (int i = 0; i < n; i++)
      v[i]++;
  };
  auto undeclared = [](int *v, int n) {
#pragma acc loop gang
    for (int i = 0; i < n; i++)
      v[i]++;
  };
  auto wrapper = [](int *v, int n) { apply(Job(), v, n); };

  EVERYWHERE(bump);
  EVERYWHERE(bump_uncounted);
  EVERYWHERE(job);
  EVERYWHERE(job.run);
  EVERYWHERE(plain.run);
  EVERYWHERE(declared);
  EVERYWHERE(undeclared);
  EVERYWHERE(wrapper);
  EVERYWHERE(bump_elsewhere);
  EVERYWHERE(elsewhere);

#pragma acc parallel num_gangs(2) copy(cells)
  {
    void (*volatile pointer)(int *, int) = bump_elsewhere;
    pointer(cells, N);
  }
#pragma acc serial copy(cells)
  bump(cells, N);
#pragma acc kernels copy(cells)
  bump(cells, N);
#pragma acc parallel if (0)
  bump(cells, N);
  check_and_clear(cells, 4);
  return finish();
}
