// A crashing thread asks a thread of the runtime's whether the crash is Ferry's to explain.
#pragma once
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

enum { CRASH_MAX_FRAMES = 64 };

typedef struct {
  int signal, code, error;
  uintptr_t address, instruction, stack, thread;
  bool wrote;
  bool handled; // the program has a handler of its own
  int depth;
  uintptr_t returns[CRASH_MAX_FRAMES];
} process_crash;

// What Go's start-up installed for faults, before the program got its own handlers back.
extern struct sigaction process_go_action;

void process_catch_crashes(uintptr_t go_begin, uintptr_t go_end);
// process_await_crash returns when a thread has crashed. That thread waits for process_pass_crash_on.
process_crash *process_await_crash(void);
void process_trace_crash(void);
void process_pass_crash_on(void);
