// The program's own crashes and handlers, after it has used a device.
#include <assert.h>
#include <execinfo.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cases.h"

static void offload(void) {
  int on_device = 0;
#pragma omp target map(on_device)
  on_device = !omp_is_initial_device();
  if (!on_device) exit(3);
}

static int *volatile nowhere = (int *)24;

static void segfault(void) { offload(), *nowhere = 1; }
static void assertion(void) { offload(), assert(!nowhere); }
static void sent(void) { offload(), kill(getpid(), SIGSEGV), pause(); }

static void division(void) {
  volatile int seven = 7, zero = 0;
  offload();
  printf("%d\n", seven / zero);
}

static void *spin(void *started) {
#pragma omp target is_device_ptr(started)
  for (*(volatile int *)started = 1;;) {
  }
}

// Another thread's kernel is not to blame.
static void beside_kernel(void) {
  static volatile int started;
  pthread_t thread;
  pthread_create(&thread, NULL, spin, (void *)&started);
  while (!started) usleep(1000);
  *nowhere = 1;
}

static void in_child(void) {
  int status;
  offload();
  fflush(stdout);
  if (!fork()) *nowhere = 1;
  wait(&status);
  printf("the child got signal %d\n", WTERMSIG(status));
}

static void handle(int signal, void (*handler)(int, siginfo_t *, void *), int flags, struct sigaction *earlier) {
  struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | flags};
  sigaddset(&action.sa_mask, SIGUSR1);
  sigaction(signal, &action, earlier);
}

static void describe(int signal, siginfo_t *info, void *context) {
  sigset_t blocked;
  sigprocmask(SIG_BLOCK, NULL, &blocked);
  dprintf(1, "signal %d at %p; blocked: itself %d, asked for %d, others %d\n", signal, info->si_addr,
          sigismember(&blocked, signal), sigismember(&blocked, SIGUSR1), sigismember(&blocked, SIGUSR2));
}

static void describe_and_end(int signal, siginfo_t *info, void *context) {
  describe(signal, info, context);
  dprintf(1, "%d frames\n", backtrace((void *[32]){0}, 32));
  _exit(42);
}

static void early_handler(void) { handle(SIGSEGV, describe_and_end, 0, NULL), segfault(); }
static void one_shot_handler(void) { handle(SIGSEGV, describe, SA_RESETHAND | SA_NODEFER, NULL), segfault(); }

static struct sigaction earlier;

static void chain(int signal, siginfo_t *info, void *context) {
  describe(signal, info, context);
  if (earlier.sa_flags & SA_SIGINFO) earlier.sa_sigaction(signal, info, context);
  else sigaction(signal, &earlier, NULL);
}

static void late_handler(void) { offload(), handle(SIGSEGV, chain, 0, &earlier), *nowhere = 1; }

static char *guarded;
static int unguarded;

static void unguard(int signal, siginfo_t *info, void *context) { unguarded++, mprotect(guarded, 4096, PROT_READ | PROT_WRITE); }

// A collector's write barrier: faults are routine, in kernels too where they share the process.
static void barrier(void) {
  char *page = guarded = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  handle(SIGSEGV, unguard, 0, NULL);
  for (int i = 0; i < 100; i++) {
#pragma omp target is_device_ptr(page)
    page[0] = 1;
    mprotect(page, 4096, PROT_NONE);
    *(volatile char *)page = 1;
    mprotect(page, 4096, PROT_NONE);
  }
  printf("%d faults\n", unguarded);
}

static int recurse(volatile int *outer) {
  volatile int room[256] = {*outer};
  return recurse(room) + room[1];
}

static void overflowed(int signal, siginfo_t *info, void *context) { write(1, "overflow\n", 9), _exit(43); }

static void overflow(void) {
  sigaltstack(&(stack_t){.ss_sp = malloc(16384), .ss_size = 16384}, NULL);
  handle(SIGSEGV, overflowed, SA_ONSTACK, NULL);
  offload();
  recurse(&(int){0});
}

// An MPI library's handler prints a backtrace and ends the program.
static void handled_device_pointer(void) {
  handle(SIGSEGV, describe_and_end, 0, NULL);
  *(volatile int *)omp_target_alloc(4, 0) = 1; // @handled_device_pointer
}

static void kernel_assertion(void) {
  int size = 0;
#pragma omp target // @kernel_assertion
  assert(size > 0); // @kernel_assertion_line
}

static void kernel_in_library(void) {
  char *missing = NULL;
#pragma omp target // @kernel_in_library
  printf("%zu\n", strlen(missing)); // @kernel_in_library_line
}

int main(int argc, char **argv) {
  CASE(segfault);
  CASE(assertion);
  CASE(sent);
  CASE(division);
  CASE(beside_kernel);
  CASE(in_child);
  CASE(early_handler);
  CASE(one_shot_handler);
  CASE(late_handler);
  CASE(barrier);
  CASE(overflow);
  CASE(handled_device_pointer);
  CASE(kernel_assertion);
  CASE(kernel_in_library);
  return 2;
}
