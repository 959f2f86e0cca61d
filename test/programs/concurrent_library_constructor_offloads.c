// A library can offload in its constructor, under the loader's lock, and be unloaded, while other
// threads offload and so load that library's image too.
// test-library: LIBRARY
// test-devices: cpu, isolated, cuda (the stand-in driver needs the loader to load a module, as NVIDIA's does not)
#include <dlfcn.h>

#include "expect.h"

static int incremented(int value) {
#pragma omp target map(tofrom : value)
  value += !omp_is_initial_device();
  return value;
}

#ifdef LIBRARY
int result;
__attribute__((constructor)) static void offload_on_load(void) { result = incremented(41); }
#else
int main(int argc, char **argv) {
  _Atomic int loads = 0;
  EXPECT(argc == 2 && incremented(0) == 1);
#pragma omp parallel num_threads(6)
  for (int round = 0; loads < 10; round++) {
    if (omp_get_thread_num() > 0) {
      int value = round;
#pragma omp target map(tofrom : value)
      value++;
      EXPECT(value == round + 1);
      continue;
    }
    void *library = dlopen(argv[1], RTLD_NOW);
    EXPECT(library && *(int *)dlsym(library, "result") == 42 && !dlclose(library));
    loads++;
  }
  return passed();
}
#endif
