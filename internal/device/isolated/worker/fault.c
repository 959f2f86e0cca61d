// A kernel's fatal signal becomes a record for the program, and ends the worker.
#include "worker.h"

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <ucontext.h>
#include <unistd.h>

// The checker's probe of an address outside the device finds no shadow. It passes, and the access that
// follows it faults or not by itself.
static bool pass_probe(greg_t *registers) {
  enum { IN_GS = 0x65, NARROW = 0x66, PROBE_BYTES = 10, ZERO_FLAG = 0x40, WAS_FETCH = 0x10 };
  const uint8_t *code = (uint8_t *)registers[REG_RIP];
  if (registers[REG_ERR] & WAS_FETCH || code[0] != IN_GS) return false;
  registers[REG_RIP] += PROBE_BYTES + (code[1] == NARROW);
  registers[REG_EFL] |= ZERO_FLAG;
  return true;
}

static void on_fault(int signal, siginfo_t *info, void *context) {
  greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
  if (signal == SIGSEGV && pass_probe(registers)) return;
  static atomic_flag taken;
  while (atomic_flag_test_and_set(&taken)) pause();
  worker_fault *fault = &control->fault;
  uintptr_t instruction = registers[REG_RIP];
  uintptr_t top = (uintptr_t)((ucontext_t *)context)->uc_stack.ss_sp; // see with_signal_stack
  *fault = (worker_fault){signal, info->si_code, registers[REG_ERR], (uintptr_t)info->si_addr, registers[REG_RSP], top, {instruction}};
  fflush_unlocked(stdout);
  if (signal == SIGSEGV && fault->address == instruction) { // a call to nowhere, which no unwinder can follow
    fault->frames[1] = *(uintptr_t *)registers[REG_RSP];
    end_after_output();
  }
  enum { HANDLER_FRAMES = 2 };
  void *frames[HANDLER_FRAMES + FAULT_FRAMES];
  for (int count = backtrace(frames, HANDLER_FRAMES + FAULT_FRAMES), i = HANDLER_FRAMES + 1; i < count; i++)
    fault->frames[i - HANDLER_FRAMES] = (uintptr_t)frames[i];
  end_after_output();
}

static typeof(pthread_create) *create_thread;

void catch_faults(void) {
  create_thread = dlsym(RTLD_NEXT, "pthread_create");
  void *frame;
  backtrace(&frame, 1); // the first call loads the unwinder, which a handler must not do
  struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT};
  for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) sigaction(signals[i], &action, NULL);
}

typedef struct {
  void *(*routine)(void *);
  void *argument;
} thread_start;

static void *with_signal_stack(void *argument) {
  thread_start start = *(thread_start *)argument;
  free(argument);
  char room[48 << 10];
  sigaltstack(&(stack_t){.ss_sp = room, .ss_size = sizeof room}, NULL);
  void *result = start.routine(start.argument);
  sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
  return result;
}

// Every thread, libomp's too, gets a stack for the handler, so that an overflow of its own is reported.
int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*routine)(void *), void *argument) {
  thread_start *start = malloc(sizeof *start);
  if (!start) return EAGAIN;
  *start = (thread_start){routine, argument};
  int error = create_thread(thread, attributes, with_signal_stack, start);
  if ((errno = error) == EAGAIN) give_up("starting a thread"); // libomp would abort, and name no limit
  if (error) free(start);
  return error;
}
