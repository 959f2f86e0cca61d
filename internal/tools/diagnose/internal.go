package diagnose

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"ferry/internal/core/addr"
	"ferry/internal/core/offload"
)

// Panic reports a panic. Call it from the deferred function that recovered the cause. The runtime
// may be nil.
func Panic(r *offload.Runtime, cause any) Report {
	frames := ownFrames()
	if address, faulted := faultAddress(cause); faulted && r != nil && slices.ContainsFunc(frames[:min(len(frames), 3)], isCopying) {
		if report, explained := badCopy(r.Activities(), address); explained {
			return report
		}
	}
	report := Report{Kind: "internal", What: fmt.Sprint(cause), Fix: "this is a bug in Ferry; please report it with these lines"}
	for _, frame := range frames[:min(len(frames), 3)] {
		report.add("in %s, line %d", frame.Function, frame.Line)
	}
	return report
}

// ownFrames returns Ferry's frames, from the one that panicked outwards.
func ownFrames() (own []runtime.Frame) {
	callers := make([]uintptr, 64)
	frames := runtime.CallersFrames(callers[:runtime.Callers(2, callers)])
	panicked := false
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if panicked && strings.HasPrefix(frame.Function, "ferry/") {
			own = append(own, frame)
		}
		panicked = panicked || frame.Function == "runtime.gopanic"
	}
	return own
}

// faultAddress returns the address of a memory fault. Go gives none for the first page.
func faultAddress(cause any) (addr.Host, bool) {
	if fault, is := cause.(interface{ Addr() uintptr }); is {
		return addr.Host(fault.Addr()), true
	}
	failure, is := cause.(runtime.Error)
	return 0, is && strings.Contains(failure.Error(), "invalid memory address")
}

// isCopying reports whether a function is one that moves the program's bytes, or hashes them on their way.
func isCopying(frame runtime.Frame) bool {
	return slices.ContainsFunc([]string{"core/memory.", "device/", "tools/profile/recorder.hash"}, func(prefix string) bool {
		return strings.HasPrefix(frame.Function, "ferry/internal/"+prefix)
	})
}
