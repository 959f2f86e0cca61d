// Does what its argument names, around the isolated device's worker.
#include <errno.h>
#include <omp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static int worker(void) {
  int pid;
#pragma omp target map(from : pid)
  pid = getpid();
  return pid;
}

static int global = 1;

static void follow(int *pointer) {
#pragma omp target is_device_ptr(pointer)
  ++*pointer;
}

int main(int count, char **arguments) {
  const char *mode = arguments[1];
  int local = 1;
  printf("%d\n", worker());
  if (worker() == getpid()) return 1;
  if (!strcmp(mode, "stack")) follow(&local);
  if (!strcmp(mode, "global")) follow(&global);
  if (!strcmp(mode, "heap")) follow(calloc(1, 8));
  if (!strcmp(mode, "large")) follow(calloc(1, 1 << 24));
  if (!strcmp(mode, "device")) *(volatile int *)omp_target_alloc(8, 0) = 1;
  if (!strcmp(mode, "wait") && (wait(NULL) != -1 || errno != ECHILD)) return 1;
  if (!strcmp(mode, "print"))
    for (int i = 0; i < 3; i++) {
      printf("host %d, ", i);
#pragma omp target
      printf("device %d%*s", i, i == 1 ? 200000 : 0, ""); // more than a pipe holds
      printf(".\n");
    }
  fflush(stdout);
  if (!strcmp(mode, "exec")) execlp("true", "true", NULL);
  if (!strcmp(mode, "fork") && fork() == 0) close(1), close(2), sleep(5), _exit(0);
  if (!strcmp(mode, "kill")) {
    int program = getpid();
#pragma omp target
    for (kill(program, SIGKILL);;) sleep(1);
  }
  puts("ok");
}
