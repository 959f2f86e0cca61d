#include <stdlib.h>

#include "../../host/process/process.h"
#include "_cgo_export.h"

static void finish_check(int status, void *unused) {
  if (!process_forked) process_enter(), ferryFinishCheck(status);
}

// The first library to offload calls this before its static objects exist, so the handler runs after
// their destructors, which may still unmap.
void finish_check_at_exit(void) { on_exit(finish_check, NULL); }
