package generated

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"ferry/internal/tools/check/findings"
	"ferry/test/harness"
	"ferry/test/standin"
)

// defaults are settings that the test's own environment may override.
var defaults = []string{
	"OMP_TARGET_OFFLOAD=mandatory",
	"KMP_TEAMS_THREAD_LIMIT=4", "KMP_BLOCKTIME=0", // several teams of several threads, even on few cores
	"LIBOMPTARGET_STACK_SIZE=16384", // GPU code that is not optimized needs more than the driver gives
}

// standIn is the name in FERRY_TEST_DEVICES for the cuda back end over the stand-in driver. It takes no other beside it.
const standIn = "standin"

// checker is the name there for a run under ferry check.
const checker = "checker"

// symptom is how a case failed. Shrinking keeps it.
type symptom string

const (
	refused symptom = "does not compile"
	crashed symptom = "does not finish"
	wrong   symptom = "gives a wrong result"
	alarmed symptom = "gets a false alarm"
)

type failure struct {
	index   int // of the case
	symptom symptom
	device  string
	detail  string
}

// try builds and compares the cases. If they do not compile, it bisects them, and stops at the first one at fault.
func try(t *testing.T, flavor Flavor, cases []*Case, devices []string) []failure {
	t.Helper()
	if len(cases) == 0 {
		return nil
	}
	folder := t.TempDir()
	failed := build(t, flavor, cases, folder)
	if failed == nil {
		if devices[0] == standIn {
			disguise(t, folder)
		}
		return compare(t, folder, len(cases), devices)
	}
	if len(cases) == 1 {
		return []failure{{symptom: refused, device: devices[0], detail: clip(failed.Stderr)}}
	}
	half := len(cases) / 2
	failures := try(t, flavor, cases[:half], devices)
	if slices.ContainsFunc(failures, func(f failure) bool { return f.symptom == refused }) {
		return failures
	}
	for _, f := range try(t, flavor, cases[half:], devices) {
		f.index += half
		failures = append(failures, f)
	}
	if len(failures) == 0 {
		t.Fatalf("the cases compile only apart: %s", failed)
	}
	return failures
}

// aheadRounds is how often each case runs while Ferry may run ahead. It times a kernel's first launches.
const aheadRounds = "ROUNDS=4"

// compare runs the program in folder on each device, and on a GPU again while running ahead.
func compare(t *testing.T, folder string, count int, devices []string) (failures []failure) {
	t.Helper()
	for _, device := range devices {
		if device != standIn {
			failures = append(failures, compareWith(t, folder, count, device)...)
		}
		if device == standIn || device == "cuda" {
			failures = append(failures, compareWith(t, folder, count, device, "FERRY_RUN_AHEAD=on", aheadRounds)...)
		}
	}
	return failures
}

// reference returns what each case prints with no directives.
func reference(t *testing.T, folder string, count int, settings ...string) []string {
	t.Helper()
	env := slices.Concat(settings, []string{"LD_LIBRARY_PATH=" + folder + ":" + os.Getenv("LD_LIBRARY_PATH")})
	want := outputs(harness.Exec(t, harness.Command{Argv: []string{filepath.Join(folder, sequential)}, Env: env}))
	if len(want) != count {
		t.Fatalf("the generator is at fault: case %d of this build fails with no directives", len(want))
	}
	return want
}

// runCases runs the cases from first to before end in one process. Only the checker gives alarms.
func runCases(t *testing.T, folder, device string, first, end int, settings ...string) (harness.Result, []findings.Finding) {
	t.Helper()
	libraries, env := folder+":"+os.Getenv("LD_LIBRARY_PATH"), slices.Concat(defaults, harness.Settings(), settings)
	if device == standIn {
		driver := standin.Driver{}.Env(t)
		env, device, libraries = append(env, driver...), "cuda", strings.TrimPrefix(driver[0], "LD_LIBRARY_PATH=")+":"+libraries
	}
	command := harness.Command{
		Argv:    []string{filepath.Join(folder, offloaded), strconv.Itoa(first), strconv.Itoa(end)},
		Env:     append(env, "LD_LIBRARY_PATH="+libraries),
		Timeout: 5 * time.Minute,
	}
	if device == checker {
		return check(t, command)
	}
	return harness.Run(t, device, command), nil
}

// compareWith runs the program once. After a crash it starts again at the next case.
func compareWith(t *testing.T, folder string, count int, device string, settings ...string) (failures []failure) {
	t.Helper()
	want := reference(t, folder, count, settings...)
	for next := 0; next < count; {
		result, alarms := runCases(t, folder, device, next, count, settings...)
		failures = append(failures, falseAlarms(t, folder, next, alarms)...)
		for _, got := range outputs(result) {
			if got != want[next] {
				failures = append(failures, failure{next, wrong, device, fmt.Sprintf("%s\n%s", difference(want[next], got), strings.Join(settings, " "))})
			}
			next++
		}
		if result.ExitCode != 0 || next < count {
			result.Stdout, result.Stderr = "", clip(result.Stderr)
			failures = append(failures, failure{min(next, count-1), crashed, device, result.String() + strings.Join(settings, " ")})
			next++
		}
	}
	return failures
}

// outputs returns what each finished case printed.
func outputs(r harness.Result) []string {
	parts := strings.Split(r.Stdout, "end of case\n")
	return parts[:len(parts)-1]
}

// difference shows the first line that differs, from shortly before the first value that does.
func difference(want, got string) string {
	same := 0
	for same < min(len(want), len(got)) && want[same] == got[same] {
		same++
	}
	start := strings.LastIndex(want[:same], "\n") + 1
	name, _, _ := strings.Cut(want[start:], " ")
	excerpt := func(output string) string {
		line, _, _ := strings.Cut(output[max(start, same-60):], "\n")
		return either(same-60 > start, name+" ...", "") + line[:min(len(line), 120)]
	}
	return fmt.Sprintf("want %s\ngot  %s", excerpt(want), excerpt(got))
}

func clip(message string) string { return message[:min(len(message), 1500)] }
