#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

#include "../../../internal/host/libomp/registration.h"
#include "../../../internal/host/limit/limit.h"

extern void *_Atomic front_slots[], *_Atomic front_slots_end[];

_Noreturn static void give_up(const char *cause) {
  int error = limit_error_in(cause);
  fflush(NULL);
  if (*limit_behind(error).text)
    limit_report("Ferry cannot be loaded", cause, error);
  else
    fprintf(stderr, "ferry: error: install: %s\n  fix: keep the files of Ferry's lib folder together\n", cause);
  libomp_remove_registration();
  _exit(1);
}

// Threads may race here: the loader loads the core once, and they store the same addresses.
__attribute__((visibility("hidden"))) void front_bind(void) {
  void *core = dlopen("$ORIGIN/libferry.so", RTLD_NOW | RTLD_NODELETE);
  void **entry_points = core ? dlsym(core, "ferry_entry_points") : NULL;
  if (!entry_points) give_up(dlerror());
  for (long i = 0; i < front_slots_end - front_slots; i++) front_slots[i] = entry_points[i];
}
