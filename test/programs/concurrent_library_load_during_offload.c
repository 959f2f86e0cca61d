// Target regions keep working while another thread loads a library that has
// its own. Built with -DLIBRARY this is the library; its path is argument 1.
//
// test-library: LIBRARY
#include <dlfcn.h>
#include <omp.h>
#include <stdio.h>

enum { THREADS = 32, ROUNDS = 200 };

#ifdef LIBRARY
int twice_on_device(int value) {
#pragma omp target map(tofrom : value)
  value = omp_is_initial_device() ? -1 : 2 * value;
  return value;
}
#else
static int library_is_right(const char *path) {
  void *library = dlopen(path, RTLD_NOW);
  if (!library)
    return 0;
  int (*twice)(int) = (int (*)(int))dlsym(library, "twice_on_device");
  return twice(4) == 8;
}

int main(int argc, char **argv) {
  int wrong = 0;

#pragma omp parallel num_threads(THREADS) reduction(+ : wrong)
  for (int round = 0; round < ROUNDS; round++) {
    int value = round;
#pragma omp target map(tofrom : value)
    value = omp_is_initial_device() ? -1 : value + 1;
    wrong += value != round + 1;
    if (round == ROUNDS / 4)
      wrong += argc < 2 || !library_is_right(argv[1]);
  }

  if (wrong) {
    printf("expected 0 wrong or host results, got %d\n", wrong);
    return 1;
  }
  puts("ok");
  return 0;
}
#endif
