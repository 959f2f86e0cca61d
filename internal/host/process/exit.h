#pragma once
#include <stdbool.h>

void process_watch_exit(void);
bool process_is_exiting(void);
bool process_other_is_exiting(void);

// process_claim_failure returns true to the one thread that is to report and end the program.
bool process_claim_failure(void);
void process_flush_standard(void);
// process_end ends a program that has failed, without its exit handlers.
_Noreturn void process_end(void);
