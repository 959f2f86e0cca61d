#define _GNU_SOURCE
#include "crash.h"

#include <errno.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>
#include <unwind.h>

#include "process.h"

// A crash that has broken the runtime too must still end the program.
enum { ANSWER_SECONDS = 10, REPORT_SECONDS = 120 };

struct sigaction process_go_action;
static struct sigaction previous[NSIG];
static uintptr_t go_begin, go_end;

static atomic_flag asking;
static process_crash crash;
static sem_t asked, answered;
static bool wants_trace, unanswered;

static _Unwind_Reason_Code note_frame(struct _Unwind_Context *frame, void *past_handler) {
  uintptr_t address = _Unwind_GetIP(frame);
  if (*(bool *)past_handler) crash.returns[crash.depth++] = address;
  if (address == crash.instruction) *(bool *)past_handler = true;
  return crash.depth < CRASH_MAX_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static bool ask(int seconds) {
  struct timespec deadline;
  clock_gettime(CLOCK_MONOTONIC, &deadline);
  deadline.tv_sec += seconds;
  sem_post(&asked);
  while (sem_clockwait(&answered, CLOCK_MONOTONIC, &deadline))
    if (errno != EINTR) return unanswered = true, false;
  return wants_trace;
}

__attribute__((noinline)) static void offer(int signal, int error, const siginfo_t *info, const greg_t *registers) {
  enum { PAGE_FAULT_WAS_WRITE = 2 };
  while (atomic_flag_test_and_set(&asking)) nanosleep(&(struct timespec){0, 100000}, NULL);
  if (!unanswered) {
    crash = (process_crash){signal, info->si_code, error, (uintptr_t)info->si_addr, registers[REG_RIP], registers[REG_RSP],
                            process_self.number, registers[REG_ERR] & PAGE_FAULT_WAS_WRITE, previous[signal].sa_handler != SIG_DFL};
    // The stack is walked only on request: the program's own crash may have wrecked it.
    if (ask(ANSWER_SECONDS)) {
      _Unwind_Backtrace(note_frame, &(bool){false});
      ask(REPORT_SECONDS);
    }
  }
  atomic_flag_clear(&asking);
}

// Go makes a panic of a fault in its own code, but only from a signal stack. A thread of the program
// has none, so the part of the stack that this handler is on is declared to be one.
__attribute__((noinline)) static void give_to_go(int signal, siginfo_t *info, void *context) {
  enum { ROOM = 32 << 10 };
  sigaltstack(&(stack_t){.ss_sp = (char *)__builtin_frame_address(0) - ROOM, .ss_size = ROOM}, NULL);
  process_go_action.sa_sigaction(signal, info, context);
}

typedef void (*handler)(int, siginfo_t *, void *);

// pass_on does what the kernel would have done had Ferry installed no handler, short of calling the
// program's, which it returns.
__attribute__((noinline)) static handler pass_on(int signal, siginfo_t *info, ucontext_t *context) {
  struct sigaction action = previous[signal];
  if (action.sa_handler == SIG_DFL) {
    sigaction(signal, &action, NULL);
    if (!info || info->si_code <= 0) raise(signal); // a faulting instruction faults again by itself
    return NULL;
  }
  if (action.sa_flags & SA_RESETHAND) previous[signal].sa_handler = SIG_DFL;
  if (context) {
    sigorset(&action.sa_mask, &action.sa_mask, &context->uc_sigmask);
    if (!(action.sa_flags & SA_NODEFER)) sigaddset(&action.sa_mask, signal);
    pthread_sigmask(SIG_SETMASK, &action.sa_mask, NULL);
  }
  return action.sa_sigaction; // one that takes only the signal ignores the rest
}

// A later handler of the program may call this one, and with no context.
static void on_crash(int signal, siginfo_t *info, void *context) {
  int error = errno;
  if (info && context && !process_forked) {
    const greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    bool in_go = registers[REG_RIP] - go_begin < go_end - go_begin, faulted = info->si_code > 0;
    if (in_go && faulted) return give_to_go(signal, info, context);
    if (!in_go && (faulted || (signal == SIGABRT && info->si_pid == getpid()))) offer(signal, error, info, registers);
  }
  errno = error;
  handler next = pass_on(signal, info, context);
  if (next) next(signal, info, context); // a tail call, so that its backtrace does not accuse Ferry
}

void process_catch_crashes(uintptr_t begin, uintptr_t end) {
  static const int signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
  go_begin = begin, go_end = end;
  sem_init(&asked, 0, 0);
  sem_init(&answered, 0, 0);
  for (const int *signal = signals; signal < signals + sizeof signals / sizeof *signals; signal++) {
    if (sigaction(*signal, NULL, &previous[*signal]) || previous[*signal].sa_handler == SIG_IGN) continue;
    struct sigaction ours = {.sa_sigaction = on_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK | (previous[*signal].sa_flags & SA_RESTART)};
    sigfillset(&ours.sa_mask);
    sigaction(*signal, &ours, NULL);
  }
}

process_crash *process_await_crash(void) {
  while (sem_wait(&asked)) {
  }
  return &crash;
}

void process_trace_crash(void) {
  wants_trace = true;
  sem_post(&answered);
  process_await_crash();
}

void process_pass_crash_on(void) {
  wants_trace = false;
  sem_post(&answered);
}
