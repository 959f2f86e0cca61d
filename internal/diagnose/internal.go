package diagnose

import (
	"fmt"
	"runtime"
	"strings"
)

// Internal reports a panic. Call it from the deferred function that recovered the cause.
func Internal(cause any) Report {
	r := Report{Kind: "internal", What: fmt.Sprint(cause), Fix: "this is a bug in Ferry; please report it with these lines"}
	callers := make([]uintptr, 32)
	frames := runtime.CallersFrames(callers[:runtime.Callers(2, callers)])
	for frame, more := frames.Next(); more; frame, more = frames.Next() {
		if strings.HasPrefix(frame.Function, "ferry/internal/") && !strings.Contains(frame.Function, "process.Fail") {
			r.Details = []string{fmt.Sprintf("in %s, line %d", frame.Function, frame.Line)}
			break
		}
	}
	return r
}
