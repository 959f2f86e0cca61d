// What the C entry points need to know before they call Go.
#pragma once
#include <stdbool.h>
#include <stdint.h>

typedef struct {
  uintptr_t number; // from 1; 0 until the thread is attached
  uintptr_t caller; // the return address of the program's current call
} process_thread;

extern __thread process_thread process_self __attribute__((tls_model("initial-exec")));
extern bool process_forked;

// process_attach readies the calling thread for Go. In a forked child it ends the program.
void process_attach(void);

static inline uintptr_t process_enter(void) {
  if (!process_self.number) process_attach();
  return process_self.number;
}
