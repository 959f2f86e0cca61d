// Fortran's stop and error stop, and the errors that flang's own code finds.
#include "../host.h"

void _FortranAStopStatement(int code, bool is_error, bool is_quiet) { __ferry_fail_at(STOPPED, (Text){}, code, NULL, 0); }

void _FortranAStopStatementText(const char *text, size_t length, bool is_error, bool is_quiet) {
  __ferry_fail_at(STOPPED, (Text){text, length}, is_error, NULL, 0);
}

void _FortranAReportFatalUserError(const char *message, const char *file, int line) { __ferry_fail_at(FAILED, c_text(message), 0, file, line); }
