#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

extern void *_Atomic front_slots[], *_Atomic front_slots_end[];

// Threads may race here: the loader loads the core once, and they store the same addresses.
__attribute__((visibility("hidden"))) void front_bind(void) {
  void *core = dlopen("$ORIGIN/libferry.so", RTLD_NOW | RTLD_NODELETE);
  void **entry_points = core ? dlsym(core, "ferry_entry_points") : NULL;
  if (!entry_points) {
    fflush(NULL);
    fprintf(stderr, "ferry: error: install: %s\n  fix: keep the files of Ferry's lib folder together\n", dlerror());
    _exit(1);
  }
  for (long i = 0; i < front_slots_end - front_slots; i++) front_slots[i] = entry_points[i];
}
