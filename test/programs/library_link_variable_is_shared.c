// A link variable that one library maps is the one that the other's device code uses.
// test-linked: LIBRARY
// test-devices: cpu, isolated (device code for a GPU cannot be linked to another library)
#include "expect.h"

extern int values[3];
#pragma omp declare target link(values)
#pragma omp begin declare target
int second(void);
#pragma omp end declare target
void double_second(void);

#ifdef LIBRARY
int values[3] = {1, 2, 3};
#pragma omp begin declare target
int second(void) { return omp_is_initial_device() ? -1 : values[1]; }
#pragma omp end declare target

void double_second(void) {
#pragma omp target map(values)
  values[1] *= 2;
}
#else
int main(void) {
  for (int round = 1; round <= 2; round++) {
    int direct, called;
    values[1] = round;
#pragma omp target data map(values)
    {
      values[1] = 1000;
      double_second();
#pragma omp target map(values) map(from : direct, called)
      direct = values[1]++, called = second();
    }
    EXPECT(direct == 2 * round && called == direct + 1 && values[1] == called);
  }
  return passed();
}
#endif
