#pragma once
#include <stdbool.h>
#include <stdint.h>

// nvtx_connect calls a tool's InitializeInjectionNvtx2, and reports whether the tool takes ranges.
bool nvtx_connect(uintptr_t initialize);
void nvtx_push(const char *name);
void nvtx_pop(void);
