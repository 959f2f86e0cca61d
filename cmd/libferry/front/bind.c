#define _GNU_SOURCE
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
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

// A tool that interposes dlopen becomes its caller, so $ORIGIN would name the tool's folder.
static void *open_core(void) {
  static const char name[] = "/libferry.so";
  char path[PATH_MAX + sizeof name];
  Dl_info place;
  void *front;
  dladdr1(front_slots, &place, &front, RTLD_DL_LINKMAP);
  dlinfo(front, RTLD_DI_ORIGIN, path);
  return dlopen(strcat(path, name), RTLD_NOW | RTLD_NODELETE);
}

// Threads may race here: the loader loads the core once, and they store the same addresses.
__attribute__((visibility("hidden"))) void front_bind(void) {
  void *core = open_core();
  void **entry_points = core ? dlsym(core, "ferry_entry_points") : NULL;
  if (!entry_points) give_up(dlerror());
  for (long i = 0; i < front_slots_end - front_slots; i++) front_slots[i] = entry_points[i];
}
