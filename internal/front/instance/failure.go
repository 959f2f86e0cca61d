package instance

import (
	"cmp"
	"fmt"
	"os"
	"syscall"

	"ferry/internal/core/addr"
	"ferry/internal/host/libomp"
	"ferry/internal/host/limit"
	"ferry/internal/host/process"
	"ferry/internal/host/rescue"
	"ferry/internal/host/settings"
	"ferry/internal/tools/diagnose"
	"ferry/internal/tools/info"
)

// tell prints a report in one write. Cause, if not nil, is the error that it explains.
func tell(report diagnose.Report, severity string, cause error) {
	if checker != nil {
		checker.Record(report, severity, cause)
	}
	show(report, severity)
}

func show(report diagnose.Report, severity string) {
	text := report.Text(severity)
	fmt.Fprint(os.Stderr, text)
	if recording != nil {
		recording.Report(text, severity == "error")
	}
}

// explain tells of an error. If wording it goes wrong, the user still learns of the cause.
func explain(severity string, err error) {
	defer func() {
		if failure := recover(); failure != nil {
			report := diagnose.Panic(nil, failure)
			report.Details = append(report.Details, fmt.Sprint("while reporting: ", err))
			show(report, severity)
		}
	}()
	tell(withLimit(diagnose.Explain(err), err), severity, err)
}

// withLimit adds the limits that may be why the system refused something.
func withLimit(report diagnose.Report, err error) diagnose.Report {
	if limits := limit.Behind(err.Error()); limits != "" {
		report.Details, report.Fix = append(report.Details, limits), cmp.Or(report.Fix, limit.Fix)
	}
	return report
}

func dumpTablesIfAsked() {
	if info.Wants(info.TableOnFailure) {
		DumpTables()
	}
}

// DumpTables prints what is mapped on each device.
func DumpTables() {
	defer Guard()
	for _, d := range Core.Devices() {
		info.WriteTable(os.Stderr, d)
	}
}

// Warn tells of an error that the program goes on after.
func Warn(err error) { explain("warning", err) }

// Check is the one place where an error ends the program.
func Check(err error) {
	if err != nil {
		process.Fail(func() {
			explain("error", err)
			dumpTablesIfAsked()
		})
	}
}

// Must returns a value, or ends the program with the error.
func Must[T any](value T, err error) T {
	Check(err)
	return value
}

// Guard is deferred by each entry point: a Go stack trace means nothing to the program's user.
func Guard() {
	if cause := recover(); cause != nil {
		panicked(cause)
	}
}

func panicked(cause any) {
	process.Abort(func() { tell(diagnose.Panic(Core, cause), "error", nil) })
}

// watch starts looking out for crashes and hangs. It waits until a device is opened, since MPI
// libraries install their own crash handlers only where they find none.
func watch(chosen *settings.Settings) {
	process.CatchCrashes(inspectCrash)
	switch {
	case chosen.Timeout > 0:
		rescue.Go(func() { abort(diagnose.AwaitHang(Core, chosen.Timeout, true)) })
	case chosen.WarnAfter > 0:
		rescue.Go(func() { tell(diagnose.AwaitHang(Core, chosen.WarnAfter, false), "warning", nil) })
	}
}

func abort(report diagnose.Report) {
	process.Abort(func() {
		tell(report, "error", nil)
		dumpTablesIfAsked()
	})
}

// inspectCrash leaves the ending to the program's own handler, if it has one.
func inspectCrash(crash process.Crash) {
	if crash.Errno == syscall.ENOMEM && crash.HasAddress && crash.Address < addr.Host(os.Getpagesize()) && libomp.Holds(crash.Instruction) {
		limit.End("libomp cannot allocate memory", crash.Errno) // it does not check what malloc returns
	}
	if checker != nil {
		crash.Instruction = checker.Crashed(crash.Instruction)
	}
	if crashReported {
		return
	}
	var report diagnose.Report
	if report, crashReported = diagnose.Crash(Core, crash); crashReported && !crash.Handled {
		abort(report)
	} else if crashReported {
		process.Flush()
		tell(report, "error", nil)
	}
}

var crashReported bool
