// Does what argument 1 names before its first construct.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static int has_context(void) {
  static char calls[1 << 16];
  FILE *log = fopen(getenv("STANDIN_LOG"), "r");
  if (log) fread(calls, 1, sizeof calls - 1, log), fclose(log);
  return strstr(calls, "cuDevicePrimaryCtxRetain") != NULL;
}

static int children_end_well(void) {
  for (int i = 0; i < 8; i++) {
    int status = -1;
    pid_t child = fork();
    if (!child && i % 2) execl("/bin/true", "true", NULL);
    if (!child) exit(i % 2);
    if (waitpid(child, &status, 0) != child || status) return 0;
  }
  return 1;
}

int main(int argc, char **argv) {
  if (!strcmp(argv[1], "exit")) return puts("ok"), 0;
  if (!strcmp(argv[1], "idle")) return usleep(300000), puts("ok"), 0;
  if (!strcmp(argv[1], "fork") && !children_end_well()) return 1;
  if (!strcmp(argv[1], "pause")) usleep(300000);
  if (!strcmp(argv[1], "await a context"))
    while (!has_context()) usleep(1000);
  int on_host = 1;
#pragma omp target map(from : on_host)
  on_host = omp_is_initial_device();
  puts(on_host ? "wrong" : "ok");
}
