#define _GNU_SOURCE
#include "process.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "_cgo_export.h"
#include "crash.h"
#include "exit.h"

__thread process_thread process_self __attribute__((tls_model("initial-exec")));
bool process_forked;

// Go's start-up, which runs between these two constructors, takes over the fault signals and lets
// its threads inherit the caller's mask. The program keeps its handlers, and its signals.
static struct sigaction program_actions[NSIG];
static sigset_t program_mask;
static pthread_key_t thread_key;

__attribute__((constructor(101))) static void before_go(void) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &program_mask);
  for (int signal = 1; signal < NSIG; signal++) sigaction(signal, NULL, &program_actions[signal]);
}

static void in_forked_child(void) { process_forked = true, process_self.number = 0; }

// A seat is a thread's number, which a new thread takes over once that one has ended.
typedef struct seat {
  struct seat *next, *next_vacant;
  uintptr_t number;
  process_thread *thread;
  pid_t thread_id;
} seat;

static seat *seats, *vacant;
static pthread_mutex_t seats_lock = PTHREAD_MUTEX_INITIALIZER;

static seat *take_seat(void) {
  pthread_mutex_lock(&seats_lock);
  seat *own = vacant;
  if (own) {
    vacant = own->next_vacant;
  } else {
    *(own = malloc(sizeof *own)) = (seat){.next = seats}; // package limit reports a refusal
    seats = own;
  }
  own->thread = &process_self, own->thread_id = gettid();
  pthread_mutex_unlock(&seats_lock);
  return own;
}

static void detach(void *value) {
  if (process_forked) return;
  seat *own = value;
  process_self.number = 0;
  pthread_mutex_lock(&seats_lock);
  own->thread = NULL, own->next_vacant = vacant, vacant = own;
  pthread_mutex_unlock(&seats_lock);
}

__attribute__((constructor)) static void after_go(void) {
  sigaction(SIGSEGV, NULL, &process_go_action);
  for (int signal = 1; signal < NSIG; signal++) {
    struct sigaction now, *before = &program_actions[signal];
    if (!sigaction(signal, NULL, &now) && (now.sa_handler != before->sa_handler || now.sa_flags != before->sa_flags))
      sigaction(signal, before, NULL);
  }
  pthread_sigmask(SIG_SETMASK, &program_mask, NULL);
  pthread_atfork(NULL, NULL, in_forked_child);
  pthread_key_create(&thread_key, detach);
}

void process_attach(void) {
  if (process_forked) {
    fflush(NULL);
    fputs("ferry: error: fork: a forked child cannot offload\n"
          "  the devices and the runtime's threads stay with the parent\n"
          "  fix: call exec in the child, or start it with posix_spawn\n",
          stderr);
    process_end();
  }
  seat *own = take_seat();

  // A thread's first call into Go unblocks some signals and gives it a small signal stack.
  sigset_t mask;
  stack_t stack;
  pthread_sigmask(SIG_SETMASK, NULL, &mask);
  sigaltstack(NULL, &stack);
  process_self.number = own->number = ferryAttach(own->number);
  sigaltstack(&stack, NULL);
  pthread_sigmask(SIG_SETMASK, &mask, NULL);
  pthread_setspecific(thread_key, own);
}

process_thread process_current(void) { return process_enter(), process_self; }

volatile bool process_holding;

void process_hold(bool holding) { __atomic_store_n(&process_holding, holding, __ATOMIC_SEQ_CST); }

void process_await_release(void) {
  while (process_holding && process_other_is_exiting()) {
    process_self.constructs--;
    usleep(10000);
    process_self.constructs++;
  }
}

bool process_is_attached(int thread_id) {
  bool attached = false;
  pthread_mutex_lock(&seats_lock);
  for (seat *s = seats; s; s = s->next) attached |= s->thread && s->thread_id == thread_id;
  pthread_mutex_unlock(&seats_lock);
  return attached;
}

bool process_others_are_inside(void) {
  bool inside = false;
  pthread_mutex_lock(&seats_lock);
  for (seat *s = seats; s; s = s->next) inside |= s->thread && s->thread != &process_self && s->thread->constructs;
  pthread_mutex_unlock(&seats_lock);
  return inside;
}
