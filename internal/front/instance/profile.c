#include "../../host/process/process.h"
#include "_cgo_export.h"

static bool wanted;

// A destructor runs after the program's exit handlers and static objects, which may still offload.
__attribute__((destructor)) static void finish_profile(void) {
  if (wanted && !process_forked) process_enter(), ferryFinishProfile();
}

// Returns an address in this library.
uintptr_t finish_profile_at_exit(void) { return wanted = true, (uintptr_t)finish_profile; }
