// After fork the child can exit and exec, offloading in it is a clear error, and the parent goes on.
// test-stderr: a forked child cannot offload
#include <sys/wait.h>
#include <unistd.h>

#include "expect.h"

static int twice(int value) {
#pragma omp target map(tofrom : value)
  value *= 2;
  return value;
}

static int status_of(pid_t child) {
  int status;
  EXPECT(waitpid(child, &status, 0) == child && WIFEXITED(status));
  return WEXITSTATUS(status);
}

int main(void) {
  for (int round = 0; round < 5; round++) {
    EXPECT(twice(round) == 2 * round);
    pid_t child = fork();
    if (!child) exit(7);
    EXPECT(status_of(child) == 7);
    if (!(child = fork())) _exit(execlp("true", "true", NULL));
    EXPECT(status_of(child) == 0);
  }
  pid_t child = fork();
  if (!child) _exit(twice(4));
  EXPECT(status_of(child) == 1);
  return passed();
}
