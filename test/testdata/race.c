// Two threads call the function that only a library with the race detector has.
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv) {
#pragma omp target
  {
  }
  void (*race)(void) = dlsym(dlopen(argv[1], RTLD_NOW), "ferryRaceOnPurpose");
  if (!race) return puts(dlerror()), 0;
#pragma omp parallel num_threads(2)
  for (int i = 0; i < 500; i++) race();
  puts("ok");
}
