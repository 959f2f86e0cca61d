// How a kernel ends early: assert, abort, and the runtime's own failures.
#include "team.h"

FOR_HOST DeviceEnvironment __ferry_device_environment;

// The host provides a report only if the link has kept the second of these.
static uint32_t report_claimed, __ferry_report_written;

static void copy_text(volatile char *to, size_t room, Text text) {
  size_t length = 0;
#pragma nounroll
  for (; length < room - 1 && length < text.length && text.start[length]; length++) to[length] = text.start[length];
  to[length] = 0;
}

// The first thread to fail writes the report. A trap ends every thread, so the others wait for it.
COLD void __ferry_fail_at(Failure failure, Text text, int64_t amount, const char *file, uint32_t line) {
  volatile Report *report = __ferry_device_environment.report;
  if (!ATOMIC_SWAP(&report_claimed, 1)) {
    if (report) {
      copy_text(report->text, sizeof report->text, text);
      copy_text(report->file, sizeof report->file, c_text(file));
      report->line = line, report->team = block_number(), report->thread = own_number(), report->amount = amount;
      report->failure = failure;
    }
    system_fence();
    ATOMIC_SWAP(&__ferry_report_written, 1);
  }
  while (!ATOMIC_LOAD(&__ferry_report_written)) pause();
  __builtin_trap();
}

REPLACEABLE void __assert_fail(const char *condition, const char *file, unsigned line, const char *function) {
  __ferry_fail_at(ASSERT_FAILED, c_text(condition), 0, file, line);
}

REPLACEABLE void abort(void) { fail(ABORTED, NULL); }

REPLACEABLE void __cxa_pure_virtual(void) { fail(FAILED, "it called a pure virtual function"); }

// The error directive, at(execution). A warning has no way to reach the user.
void __kmpc_error(void *location, int severity, const char *message) {
  enum { FATAL = 2 };
  if (severity == FATAL) fail(FAILED, message ? message : "it came to an error directive");
}
