// Runs a region on a device, and prints "ok" only if Ferry, and nothing of LLVM's runtime, is loaded.
#include <omp.h>
#include <stdio.h>
#include <string.h>

int main(void) {
  int on_host = 1;
#pragma omp target map(from : on_host)
  on_host = omp_is_initial_device();

  int ferry = 0, llvm = 0;
  char line[4200];
  FILE *maps = fopen("/proc/self/maps", "r");
  while (fgets(line, sizeof line, maps)) {
    ferry |= strstr(line, "/libferry.so") != NULL;
    llvm |= strstr(line, "/libLLVM") != NULL;
  }
  fclose(maps);
  if (on_host || !ferry || llvm) {
    printf("on_host %d, ferry %d, llvm %d\n", on_host, ferry, llvm);
    return 1;
  }
  puts("ok");
  return 0;
}
