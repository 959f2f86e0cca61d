// The program's handlers and masks stay as it set them, and a handler without SA_ONSTACK can
// interrupt the runtime at any point.
#define _GNU_SOURCE
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/time.h>

#include "expect.h"

static _Atomic int ticks;
static sigjmp_buf recovery;

static void tick(int signal) {
  volatile char frame[16 << 10];
  memset((char *)frame, signal, sizeof frame);
  ticks += frame[0] == signal;
}

static void recover(int signal) { siglongjmp(recovery, 1); }

int main(void) {
  struct sigaction action;
  sigset_t mask;
  EXPECT(!sigaction(SIGPIPE, NULL, &action) && (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN));
  EXPECT(!sigaction(SIGURG, NULL, &action) && action.sa_handler == SIG_DFL);
  signal(SIGSEGV, recover);
  signal(SIGALRM, tick);
  signal(SIGPROF, tick);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
  setitimer(ITIMER_PROF, &(struct itimerval){{0, 200}, {0, 200}}, NULL);

#pragma omp parallel num_threads(4) private(mask)
  {
    sigemptyset(&mask), sigaddset(&mask, SIGCHLD);
    pthread_sigmask(SIG_BLOCK, &mask, NULL);
    for (int round = 0; round < 100 || ticks < 200; round++) {
      int value = round;
#pragma omp target map(tofrom : value)
      value++;
      EXPECT(value == round + 1);
    }
    EXPECT(!pthread_sigmask(SIG_BLOCK, NULL, &mask) && sigismember(&mask, SIGCHLD) && !sigismember(&mask, SIGALRM));
  }
  setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
  setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);

  if (!sigsetjmp(recovery, 1)) {
    *(volatile int *)8 = 0;
    EXPECT(!"the program's handler to run");
  }
  return passed();
}
