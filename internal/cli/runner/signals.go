package runner

/*
#include <signal.h>
#include <stdint.h>

static uint64_t inherited;

// This runs before Go's runtime puts its own handlers in place of what the parent left.
__attribute__((constructor)) static void note_ignored_signals(void) {
  struct sigaction action;
  for (int number = 1; number <= 64; number++)
    if (!sigaction(number, 0, &action) && action.sa_handler == SIG_IGN) inherited |= 1ull << (number - 1);
}

static void ignore_inherited_signals(void) {
  for (int number = 1; number <= 64; number++)
    if (inherited >> (number - 1) & 1) signal(number, SIG_IGN);
}
*/
import "C"

// ignoreInheritedSignals lets the program inherit the signals that ferry's parent had it ignore,
// as a job script's `trap "" USR1` does.
func ignoreInheritedSignals() { C.ignore_inherited_signals() }
