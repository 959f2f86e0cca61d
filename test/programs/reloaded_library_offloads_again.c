// A library's target regions and declare target variables work each time it is
// loaded. Built with -DLIBRARY this is the library; its path is argument 1.
//
// test-library: LIBRARY
#include <dlfcn.h>
#include <omp.h>
#include <stdio.h>

#ifdef LIBRARY
int base = 10;
#pragma omp declare target to(base)

int add_on_device(int amount) {
  int result = 0;
  // Often enough that a back end keeps the launch ready, which it must forget with the library.
  for (int left = 100; left >= 0; left--) {
#pragma omp target map(from : result)
    result = omp_is_initial_device() ? -1 : (base += left ? 0 : amount);
  }
  return result;
}
#else
int main(int argc, char **argv) {
  for (int round = 1; round <= 5; round++) {
    void *library = argc > 1 ? dlopen(argv[1], RTLD_NOW) : NULL;
    if (!library) {
      puts("expected a loadable library as argument 1, got none");
      return 1;
    }
    int (*add)(int) = (int (*)(int))dlsym(library, "add_on_device");
    int got = add(round), own = 0;
    dlclose(library);

#pragma omp target map(from : own)
    own = omp_is_initial_device() ? -1 : round;
    if (got != 10 + round || own != round) {
      printf("expected %d and %d; got %d and %d (-1 is the host)\n", 10 + round,
             round, got, own);
      return 1;
    }
  }
  puts("ok");
  return 0;
}
#endif
