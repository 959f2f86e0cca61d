// A kernel that writes an inline array, and calls into a library with its own copy, gets a warning.
// The copies agree again when it ends.
// test-linked: LIBRARY
// test-stderr: a kernel wrote levels
// test-devices: cpu, isolated (device code for a GPU cannot be linked to another library)
#include "expect.h"

#pragma omp begin declare target
inline int levels[100];
void set(int at, int value);
#ifdef LIBRARY
void set(int at, int value) { levels[at] = value; }
#endif
#pragma omp end declare target

#ifndef LIBRARY
int main() {
#pragma omp target
  levels[1] = 10, set(2, 20);
#pragma omp target update from(levels)
  EXPECT(levels[1] == 10 && levels[2] == 20);
  return passed();
}
#endif
