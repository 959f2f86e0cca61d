// A library's kernel uses the device's side of what the program declares target, while the
// program's kernel uses the library's.
// test-linked: LIBRARY
// test-flags: -Xoffload-linker -z -Xoffload-linker undefs
// test-devices: cpu, isolated (device code for a GPU cannot be linked to another library)
#include "expect.h"

#pragma omp begin declare target
extern int of_program, of_library;
int sum(void);
#pragma omp end declare target
int sum_in_library(void);

#ifdef LIBRARY
#pragma omp begin declare target
int of_library = 20;
#pragma omp end declare target

int sum_in_library(void) {
  int result;
#pragma omp target map(from : result)
  of_program++, result = sum();
  return result;
}
#else
#pragma omp begin declare target
int of_program = 1;
int sum(void) { return omp_is_initial_device() ? -1 : of_program + of_library; }
#pragma omp end declare target

int main(void) {
  of_program = of_library = 1000;
  EXPECT(sum_in_library() == 22 && of_program == 1000);
#pragma omp target update from(of_program)
  EXPECT(of_program == 2);
  return passed();
}
#endif
