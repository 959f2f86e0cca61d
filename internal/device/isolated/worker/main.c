#include "worker.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/personality.h>
#include <sys/resource.h>
#include <unistd.h>

worker_control *control;

void give_up(const char *what) {
  fprintf(stderr, "ferry-worker: %s: %s\n", what, strerror(errno));
  _exit(1);
}

// The worker becomes an orphan in a session of its own, so that the program's wait and the terminal's
// signals pass it by. It starts again with the usual layout of memory, which ulimit -s unlimited and
// debuggers change.
static void detach(char *path) {
  pid_t child = fork();
  if (child < 0) give_up("fork");
  if (child > 0) _exit(0);
  setsid();
  personality(PER_LINUX);
  struct rlimit stack;
  getrlimit(RLIMIT_STACK, &stack);
  if (stack.rlim_cur > 1 << 30) stack.rlim_cur = 1 << 30;
  setrlimit(RLIMIT_STACK, &stack);
  execl(path, path, "detached", NULL);
  give_up(path);
}

// The program holds a record lock on the file. No child inherits it, and exit, exec and any fatal
// signal release it.
static void *end_with_program(void *unused) {
  struct flock whole = {.l_type = F_WRLCK};
  while (fcntl(WORKER_FILE, F_SETLKW, &whole) && errno == EINTR) {
  }
  _exit(0);
}

void start_thread(void *(*routine)(void *), void *argument) {
  pthread_t thread;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, control->stack_bytes);
  if ((errno = pthread_create(&thread, &attributes, routine, argument))) give_up("starting a thread");
}

int main(int count, char **arguments) {
  uintptr_t base;
  if (pread(WORKER_FILE, &base, sizeof base, 0) != sizeof base) {
    fputs("ferry-worker is a part of Ferry's isolated device; use `ferry run --device isolated`\n", stderr);
    return 2;
  }
  if (count == 1) detach(arguments[0]);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
  claim_addresses(base);
  control = (worker_control *)base;
  setvbuf(stdout, NULL, _IOLBF, 0);
  catch_faults();
  start_thread(serve, &control->main);
  end_with_program(NULL);
}
