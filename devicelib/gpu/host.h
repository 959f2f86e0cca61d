// What the host tells an image, and what a kernel can tell the host. Package llvm has the same layouts.
#pragma once
#include "hardware.h"

typedef enum : uint32_t {
  ASSERT_FAILED = 1,
  ABORTED,
  LOCALS_DO_NOT_FIT, // amount is their bytes
  STOPPED,           // by Fortran's stop; amount is its code
  UNSUPPORTED,       // text says what
  FAILED,            // text says how
} Failure;

// A kernel's last words, in pinned memory, since a GPU cannot be read once a kernel has trapped.
typedef struct {
  Failure failure;
  uint32_t line, team, thread;
  int64_t amount;
  char text[244], file[244];
} Report;

typedef struct {
  void *host, *device;
} IndirectCall;

typedef struct {
  uint32_t debug, devices, device_number, dynamic_shared_bytes;
  uint64_t clock_hertz;
  const IndirectCall *indirect_calls; // by host address
  uint64_t indirect_call_count, warps;
  volatile Report *report;
  uint64_t most_teams; // from OMP_NUM_TEAMS, or 0
} DeviceEnvironment;

extern FOR_HOST DeviceEnvironment __ferry_device_environment;

typedef struct {
  const char *start;
  size_t length; // it also ends at a zero byte
} Text;

HELPER Text c_text(const char *start) { return (Text){start, start ? SIZE_MAX : 0}; }

// Ends the kernel, and has the host report why.
[[noreturn]] void __ferry_fail_at(Failure, Text, int64_t amount, const char *file, uint32_t line);

[[noreturn]] HELPER void fail(Failure failure, const char *text) { __ferry_fail_at(failure, c_text(text), 0, NULL, 0); }
