// A kernel that calls a function of which a library has only the host's version gets a warning.
// test-linked: LIBRARY
// test-stderr: uses triple, of which
// test-devices: cpu, isolated (device code for a GPU cannot be linked to another library)
#include "expect.h"

int triple(int);

#ifdef LIBRARY
int triple(int x) { return 3 * x; }
#else
int main(void) {
  int value = 2;
#pragma omp target map(value)
  value = omp_is_initial_device() ? -1 : triple(value);
  EXPECT(value == 6);
  return passed();
}
#endif
