// The worker runs the isolated device's kernels. It is C because it must own its address space and
// its signals, and it decides nothing: it serves the requests of protocol.h.
#pragma once
#define _GNU_SOURCE
#include <stdbool.h>

#include "../protocol.h"

extern worker_control *control;

typedef const char *request_runner(worker_channel *, const char *perform(worker_channel *));

// give_up ends the worker with errno's text, which the program reports.
_Noreturn void give_up(const char *what);

// output_is_waiting reports whether the program has yet to read something that the worker wrote.
bool output_is_waiting(void);
// end_after_output ends the worker once the program has read that, or after a second.
_Noreturn void end_after_output(void);

void claim_addresses(uintptr_t base);
bool share_range(uintptr_t begin, uintptr_t end, bool is_code);
void catch_faults(void);
void start_thread(void *(*routine)(void *), void *argument);
void *serve(void *channel);
