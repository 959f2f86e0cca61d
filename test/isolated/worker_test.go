// Package isolated tests what sets the isolated device apart from the others.
package isolated

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"ferry/test/harness"
)

func run(t *testing.T, prefix, mode string) (result harness.Result, worker string) {
	t.Helper()
	program := harness.Compile(t, harness.Build{Source: "testdata/worker.c", Target: harness.X86})
	result = harness.Run(t, "isolated", harness.Command{Argv: []string{"sh", "-c", prefix + `exec "$0" "$1"`, program, mode}})
	worker, _, _ = strings.Cut(result.Stdout, "\n")
	return result, worker
}

func TestAddressesMeanNothingOnTheOtherSide(t *testing.T) {
	for _, prefix := range []string{"", "ulimit -s $(ulimit -Hs); "} {
		run1 := func(mode string) harness.Result { result, _ := run(t, prefix, mode); return result }
		run1("nothing").WantOK(t)
		for _, mode := range []string{"stack", "global", "heap", "large"} {
			run1(mode).WantFailure(t, "ferry: error")
		}
		run1("device").WantFailure(t)
	}
}

func TestTheWorkerEndsWithItsProgram(t *testing.T) {
	for _, mode := range []string{"nothing", "kill", "exec", "fork"} {
		result, worker := run(t, "", mode)
		if worker == "" {
			t.Fatalf("no worker was named: %s", result)
		}
		// A process that has ended has no command line, whether or not it has been collected.
		for start := time.Now(); ; time.Sleep(10 * time.Millisecond) {
			if line, _ := os.ReadFile("/proc/" + worker + "/cmdline"); len(line) == 0 {
				break
			}
			if time.Since(start) > 3*time.Second {
				t.Fatalf("%s: the worker still runs", mode)
			}
		}
	}
}

func TestTheProgramHasNoChildToWaitFor(t *testing.T) {
	result, _ := run(t, "", "wait")
	result.WantOK(t)
}

func TestDeviceOutputKeepsItsPlace(t *testing.T) {
	result, _ := run(t, "", "print")
	want := fmt.Sprintf("host 0, device 0.\nhost 1, device 1%200000s.\nhost 2, device 2.\nok\n", "")
	if !strings.HasSuffix(result.Stdout, want) {
		t.Fatalf("the output is %q", strings.Join(strings.Fields(result.Stdout), " "))
	}
}

func TestALimitThatLeavesNoRoomIsNamed(t *testing.T) {
	for _, limit := range []string{"ulimit -v", "ulimit -f"} {
		result, _ := run(t, limit+" 100000000; ", "nothing")
		result.WantFailure(t, "`"+limit+"`")
	}
}
