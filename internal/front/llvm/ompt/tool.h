// What Go needs from C to talk to a tool. The layouts are those of OpenMP 5.1's omp-tools.h.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// tool_device is what a tool holds as an ompt_device_t.
typedef struct {
  int number, processors;
} tool_device;

enum { TOOL_RECORD_BYTES = 104, TOOL_MOST_ARGUMENTS = 11 };

typedef struct {
  uintptr_t words[TOOL_MOST_ARGUMENTS];
} tool_arguments;

// tool_connect reports whether the program has a tool.
bool tool_connect(void);
// tool_find returns a callback that the tool registered, or one of libomp's own functions, or 0.
uintptr_t tool_find(const char *name);
// tool_call calls a function whose parameters are all integers or pointers, unless the tool has ended.
uintptr_t tool_call(uintptr_t function, tool_arguments);
// tool_lookup returns the ompt_function_lookup_t of a device's tracing interface.
uintptr_t tool_lookup(void);
// tool_join_libomp makes sure that libomp knows the calling thread.
void tool_join_libomp(void);
// tool_clock returns the time of every device, in nanoseconds.
uint64_t tool_clock(void);
// tool_admit serves ompt_libomptarget_connect.
void tool_admit(uintptr_t result);
