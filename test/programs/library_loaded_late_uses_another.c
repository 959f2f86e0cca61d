// Plug-ins use the device's side of a library that outlives them. Each has a variable of the same
// name as the other's, which stays its own.
// test-linked: BASE
// test-library: FIRST SECOND
// test-devices: cpu, isolated (device code for a GPU cannot be linked to another library)
#include <dlfcn.h>

#include "expect.h"

#pragma omp begin declare target
extern int total;
void add(int);
#if defined BASE
int total;
void add(int amount) { total += omp_is_initial_device() ? -1000 : amount; }
#elif defined FIRST
int amount = 1;
#elif defined SECOND
int amount = 100;
#endif
#pragma omp end declare target

#if defined FIRST || defined SECOND
int run(void) {
  int result;
#pragma omp target map(from : result)
  add(amount++), result = total;
  return result;
}
#elif !defined BASE
static int run(void *library) { return ((int (*)(void))dlsym(library, "run"))(); }

int main(int argc, char **argv) {
  EXPECT(argc == 3);
  for (int before = 0; before < 3 * 202; before += 202) {
    void *first = dlopen(argv[1], RTLD_NOW), *second = dlopen(argv[2], RTLD_LAZY);
    EXPECT(first && second && run(first) == before + 1 && run(second) == before + 101);
    EXPECT(!dlclose(first) && run(second) == before + 202 && !dlclose(second));
  }
  EXPECT(total == 0);
#pragma omp target update from(total)
  EXPECT(total == 606);
  return passed();
}
#endif
