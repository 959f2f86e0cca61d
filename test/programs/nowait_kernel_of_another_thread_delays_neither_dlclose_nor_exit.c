// test-devices: cuda, standin (a CPU device finishes a nowait region before its construct returns)
// test-library: LIBRARY
#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#include "expect.h"

#ifdef LIBRARY
int twice(int number) {
#pragma omp target map(number)
  number *= 2;
  return number;
}
#else
void *llvm_omp_target_alloc_host(size_t, int);

static void *spin_for_ever(void *pinned) {
  volatile int *started = pinned;
#pragma omp target is_device_ptr(started) nowait
  for (*started = 1; *started;) {}
#pragma omp taskwait
  return NULL;
}

int main(int argc, char **argv) {
  void *library = dlopen(argv[argc - 1], RTLD_NOW);
  EXPECT(library && ((int (*)(int))dlsym(library, "twice"))(21) == 42);
  int status = passed();
  volatile int *started = llvm_omp_target_alloc_host(sizeof *started, omp_get_default_device());
  *started = 0;
  pthread_t thread;
  EXPECT(pthread_create(&thread, NULL, spin_for_ever, (void *)started) == 0);
  while (!*started) usleep(100);
  alarm(20);
  EXPECT(dlclose(library) == 0);
  return status;
}
#endif
