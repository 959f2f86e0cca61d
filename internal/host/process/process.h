// What the C entry points need to know before they call Go.
#pragma once
#include <stdbool.h>
#include <stdint.h>

typedef struct {
  uintptr_t number; // from 1; 0 until the thread is attached
  uintptr_t caller; // the return address of the program's current call
  volatile uintptr_t constructs; // that it is inside
} process_thread;

extern __thread process_thread process_self __attribute__((tls_model("initial-exec")));
extern bool process_forked;

// process_attach readies the calling thread for Go. In a forked child it ends the program.
void process_attach(void);

static inline uintptr_t process_enter(void) {
  if (!process_self.number) process_attach();
  return process_self.number;
}

extern volatile bool process_holding;
void process_await_release(void);
void process_hold(bool holding);
bool process_others_are_inside(void);
bool process_is_attached(int thread_id);

// A construct is between these two, for Quiesce.
static inline uintptr_t process_enter_construct(void) {
  uintptr_t number = process_enter();
  if (++process_self.constructs == 1 && process_holding) process_await_release();
  return number;
}

static inline void process_leave_construct(void) { process_self.constructs--; }
