// A tool that interposes dlopen and execve, as NVIDIA's do.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

void *dlopen(const char *path, int flags) {
  void *volatile library = ((typeof(dlopen) *)dlsym(RTLD_NEXT, "dlopen"))(path, flags); // no tail call
  return library;
}

int execve(const char *path, char *const argv[], char *const env[]) {
  fprintf(stderr, "following %s\n", path);
  return ((typeof(execve) *)dlsym(RTLD_NEXT, "execve"))(path, argv, env);
}
