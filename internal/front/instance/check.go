package instance

// void finish_check_at_exit(void);
import "C"

import (
	"strings"

	"ferry/internal/core/offload"
	"ferry/internal/device/kinds"
	"ferry/internal/host/loader"
	"ferry/internal/host/process"
	"ferry/internal/host/settings"
	checking "ferry/internal/tools/check"
	"ferry/internal/tools/check/findings"
)

// checker is nil unless the program runs under ferry check.
var checker *checking.Checker

func newRuntime(chosen settings.Settings) *offload.Runtime {
	log := process.Getenv(findings.LogVariable)
	if log == "" {
		return offload.New(chosen, kinds.All, host{})
	}
	checker = Must(checking.New(checking.Options{
		Log: log, Rules: process.Getenv(findings.RulesVariable), Skipped: strings.Split(process.Getenv(findings.SkipVariable), ","),
	}))
	runtime := offload.New(chosen, checker.Kinds(kinds.All), host{})
	checker.Watch(runtime)
	C.finish_check_at_exit()
	return runtime
}

// WatchHost lets the checker, if there is one, see what a file's host code does. It is called from the file's constructor.
func WatchHost(file loader.Object) {
	if checker != nil {
		checker.WatchHost(file)
	}
}

//export ferryFinishCheck
func ferryFinishCheck(status C.int) {
	defer Guard()
	if untold := checker.Finish(); untold && status == 0 {
		process.Fail(func() {})
	}
}
