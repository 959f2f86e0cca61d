// A library that is loaded late sees the device value that an inline variable has reached, does not
// construct it again, and leaves its own changes behind when it is closed.
// test-library: LIBRARY
// test-devices: cpu, isolated, standin (clang 19 cannot compile the guard of an inline constructor for a GPU)
// test-flags: -rdynamic
#include <dlfcn.h>

#include "expect.h"

#pragma omp begin declare target
inline int level = 1;
struct Tally {
  int count;
  Tally() : count(omp_is_initial_device() ? 1000 : 10) {}
};
inline Tally tally;
#pragma omp end declare target

template <int> int step() {
  int result;
#pragma omp target map(from : result)
  result = omp_is_initial_device() ? -1 : 100 * ++level + ++tally.count;
  return result;
}

#ifdef LIBRARY
extern "C" int step_in_library() { return step<0>(); }
#else
int main(int argc, char **argv) {
  EXPECT(argc == 2);
  int expected = 110;
  for (int round = 0; round < 3; round++) {
    EXPECT(step<1>() == (expected += 101));
    void *library = dlopen(argv[1], RTLD_NOW);
    EXPECT(library && ((int (*)())dlsym(library, "step_in_library"))() == (expected += 101) && !dlclose(library));
  }
#pragma omp target update from(level)
  EXPECT(level == 7);
  return passed();
}
#endif
