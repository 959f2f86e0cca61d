// A kernel calls the device's version of a function through a chain of libraries that have no
// kernel or variable of their own.
// test-linked: INNER OUTER
// test-devices: cpu, isolated (device code for a GPU cannot be linked to another library)
#include "expect.h"

#pragma omp begin declare target
int inner_on_host(void);
int outer_on_host(void);
#if defined INNER
int inner_on_host(void) { return omp_is_initial_device(); }
#elif defined OUTER
int outer_on_host(void) { return omp_is_initial_device() + inner_on_host(); }
#endif
#pragma omp end declare target

#if !defined INNER && !defined OUTER
int main(void) {
  int on_host = -1;
#pragma omp target map(on_host)
  on_host = omp_is_initial_device() + outer_on_host();
  EXPECT(on_host == 0 && outer_on_host() == 2);
  return passed();
}
#endif
