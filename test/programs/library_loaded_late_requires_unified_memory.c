// A library that requires unified shared memory gets it, though it is loaded after a first
// construct. What was mapped before keeps its own copy.
// test-library: LIBRARY
// test-devices: cpu (the others cannot reach host memory)
#ifdef LIBRARY
#include <omp.h>

#pragma omp requires unified_shared_memory
int counter = 1;
#pragma omp declare target(counter)

int shares_memory(void) {
  int values[2] = {1, 1};
  counter = 2;
#pragma omp target map(to : values)
  values[0] = omp_is_initial_device() ? -1 : counter++;
  return values[0] == 2 && counter == 3;
}
#else
#include <dlfcn.h>

#include "expect.h"

int linked = 1;
#pragma omp declare target link(linked)

int main(int argc, char **argv) {
  int early = 1;
#pragma omp target data map(early)
  {
#pragma omp target map(early)
    early += !omp_is_initial_device();
    void *library = argc == 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
    EXPECT(library && ((int (*)(void))dlsym(library, "shares_memory"))());
    EXPECT(early == 1);
  }
#pragma omp target map(linked)
  linked++;
  EXPECT(early == 2 && linked == 2);
  return passed();
}
#endif
