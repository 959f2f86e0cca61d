#include "worker.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/personality.h>
#include <sys/resource.h>
#include <unistd.h>

#include "../../../host/libomp/registration.h"

worker_control *control;

_Noreturn static void end(int status) {
  setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 0}); // another thread may be about to start libomp
  libomp_remove_registration();
  _exit(status);
}

void give_up(const char *what) {
  char text[sizeof control->refusal] = "";
  snprintf(text, sizeof text, "%s: %s", what, strerror(errno));
  if (pwrite(WORKER_FILE, text, sizeof text, offsetof(worker_control, refusal)) < 0) fprintf(stderr, "ferry-worker: %s\n", text);
  end(1);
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

// The program holds a lock on the file. No child inherits it, and exit, exec and any fatal signal release it.
static void end_with_program(void) {
  while (flock(WORKER_FILE, LOCK_EX) && errno == EINTR) {
  }
  end(0);
}

// A program that has closed its descriptors opens the worker's. Until then, the worker is the reader
// that its pipes need.
static void offer_descriptors(void) {
  if (readlink("/proc/self", control->process, sizeof control->process - 1) < 0) give_up("/proc/self");
  const char *streams[] = {[STDOUT_FILENO] = "/proc/self/fd/1", [STDERR_FILENO] = "/proc/self/fd/2"};
  for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++) {
    int both_ways = open(streams[stream], O_RDWR);
    if (both_ways < 0) give_up(streams[stream]);
    dup2(both_ways, stream), close(both_ways);
  }
}

bool output_is_waiting(void) { return poll((struct pollfd[]){{STDOUT_FILENO, POLLIN}, {STDERR_FILENO, POLLIN}}, 2, 0) != 0; }

// The pipes end with the worker if the program has closed its descriptors.
void end_after_output(void) {
  for (int milliseconds = 0; milliseconds < 1000 && output_is_waiting(); milliseconds++) usleep(1000);
  end(1);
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
  libomp_remove_empty_registration();
  offer_descriptors();
  setvbuf(stdout, NULL, _IOLBF, 0);
  catch_faults();
  start_thread(serve, &control->main);
  end_with_program();
}
