// Package record_test records the kernels of real programs, and replays them.
package record_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ferry/internal/tools/recording"
	"ferry/test/harness"
)

func kernels(t *testing.T, device string, flags ...string) string {
	t.Helper()
	target := harness.TargetOf(device)
	if device == "cuda" {
		target = harness.SM90AndX86
	}
	return harness.Compile(t, harness.Build{Source: "testdata/kernels.c", Target: target, Flags: flags})
}

func ferry(t *testing.T, argv ...string) harness.Result {
	t.Helper()
	return harness.Ferry(t, harness.Command{Argv: argv, Env: []string{"OMP_NUM_THREADS=2", "KMP_TEAMS_THREAD_LIMIT=8"}})
}

// record runs `ferry record` with more arguments, into a new folder.
func record(t *testing.T, device string, argv ...string) (folder string, result harness.Result) {
	t.Helper()
	folder = filepath.Join(t.TempDir(), "saved [é] launches")
	return folder, ferry(t, slices.Concat([]string{"record", "--device", device, "-o", folder}, argv)...)
}

func eachDevice(t *testing.T, test func(t *testing.T, device string)) {
	t.Parallel()
	for _, device := range harness.Devices() {
		t.Run(device, func(t *testing.T) { test(t, device) })
	}
}

func TestEachKernelReplaysToItsResultWithoutItsProgram(t *testing.T) {
	eachDevice(t, func(t *testing.T, device string) {
		for _, debug := range []string{"-g", "-g0"} {
			code, err := os.ReadFile(kernels(t, device, debug))
			program := filepath.Join(t.TempDir(), "app")
			if err != nil || os.WriteFile(program, code, 0o755) != nil {
				t.Fatal("cannot copy the program: ", err)
			}
			folder, result := record(t, device, "--", program, "deep", "list", "edges", "globals", "steps", "threads", "large")
			result.WantOK(t).WantStderr(t, "ferry record: 10 launches")
			if err := os.Remove(program); err != nil {
				t.Fatal(err)
			}
			ferry(t, "replay", folder).WantSuccess(t).WantStdout(t, "replayed: "+device, "10 launches, 0 with a different result")
			for _, other := range harness.CPUDevices {
				ferry(t, "replay", "--repeat", "1", "--device", other, folder).WantSuccess(t).WantStdout(t, "replayed: "+other, "10 launches, 0 with")
			}
		}
	})
}

func TestALaterLaunchOfOneKernelIsChosenByNameOrLine(t *testing.T) {
	eachDevice(t, func(t *testing.T, device string) {
		for _, wanted := range []string{"Steps", "testdata/kernels.c:88"} {
			folder, result := record(t, device, "--kernel", wanted, "--launch", "4", "--", kernels(t, device), "deep", "steps")
			result.WantOK(t).WantStderr(t, "kernels.c:88 in steps", "ferry record: 1 launch;")
			ferry(t, "replay", folder).WantSuccess(t).WantStdout(t, "launch 4 of the kernel at kernels.c:88 in steps", "result:   the same")
		}
		_, result := record(t, device, "--kernel", "other.c:88", "--", kernels(t, device), "steps")
		result.WantFailure(t, `nothing was recorded of launch 1 of a kernel that matches "other.c:88"`)
	})
}

func TestOtherThreadsLeaveARecordedLaunchAlone(t *testing.T) {
	eachDevice(t, func(t *testing.T, device string) {
		for _, launch := range []string{"100", "333", "601"} {
			folder, result := record(t, device, "--launch", launch, "--", kernels(t, device), "threads")
			result.WantOK(t)
			ferry(t, "replay", folder).WantSuccess(t).WantStdout(t, "1 launch, 0 with")
		}
	})
}

// otherSide is a device on which the planted kernels give other results than on this one.
func otherSide(device string) string {
	if device == "cuda" {
		return "cpu"
	}
	return device + "," + device
}

func TestADifferenceIsNamedByVariableAndElement(t *testing.T) {
	eachDevice(t, func(t *testing.T, device string) {
		folder, result := record(t, device, "--", kernels(t, device), "planted", "rounding")
		result.WantOK(t)
		replay := func(flags ...string) harness.Result {
			return ferry(t, slices.Concat([]string{"replay", "--device", otherSide(device)}, flags, []string{folder})...)
		}
		replay().WantFailure(t).WantStdout(t, "DIFFERENT: cells[700].speed[2] is 700", "700.5", "2 values in 1 variable",
			"within the tolerance; the largest relative difference is 1e-13, in energy[9]", "3 launches, 1 with a different result")
		replay("--tolerance", "0", "--kernel", "rounding").WantFailure(t).WantStdout(t, "DIFFERENT: energy[9] is 1")
		replay("--tolerance", "1e-3").WantSuccess(t)
		replay("--absolute-tolerance", "0.5").WantSuccess(t)
	})
}

func TestMemoryOfNoKnownTypeIsComparedExactlyOrAsTold(t *testing.T) {
	eachDevice(t, func(t *testing.T, device string) {
		folder, result := record(t, device, "--kernel", "rounding", "--", kernels(t, device, "-g0"), "rounding")
		result.WantOK(t)
		ferry(t, "replay", "--device", otherSide(device), folder).WantFailure(t).WantStdout(t, "DIFFERENT: byte 72 of argument 1", "build with -g")
		ferry(t, "replay", "--device", otherSide(device), "--untyped", "Double", folder).WantSuccess(t).WantStdout(t, "in argument 1[9]")
	})
}

func TestWhatNoBlockHoldsIsRenewedOrNamed(t *testing.T) {
	eachDevice(t, func(t *testing.T, device string) {
		folder, result := record(t, device, "--", kernels(t, device), "literal", "statics")
		result.WantOK(t)
		ferry(t, "replay", "--kernel", "literal", folder).WantSuccess(t).WantStdout(t, "result:   the same")
		ferry(t, "replay", "--kernel", "statics", folder).WantFailure(t).WantStdout(t, "number is 2", "that was run 2", "such as ticket.given")
	})
}

func TestReplayTriesAnotherGrid(t *testing.T) {
	eachDevice(t, func(t *testing.T, device string) {
		folder, result := record(t, device, "--", kernels(t, device), "shape", "steps")
		result.WantOK(t)
		ferry(t, "replay", "--kernel", "shape", "--teams", "3", folder).WantFailure(t).WantStdout(t, "teams is 3,")
		ferry(t, "replay", "--kernel", "steps", "--teams", "2", "--threads", "2", folder).WantSuccess(t).WantStdout(t, "2 teams of 2 threads")
	})
}

func TestAKernelThatCrashesIsKeptAndCrashesAgain(t *testing.T) {
	eachDevice(t, func(t *testing.T, device string) {
		if _, result := record(t, device, "--", kernels(t, device), "crashes"); device != "cpu" { // there the crash ends the process at once
			result.WantFailure(t, "failed in its launch 3", "kernels.c:142 --launch 3")
		}
		folder, result := record(t, device, "--launch", "3", "--", kernels(t, device), "crashes")
		result.WantFailure(t, "in crashes: 4048 bytes, with no result")
		ferry(t, "replay", folder).WantFailure(t, "kernels.c:142 in crashes", "step: the value 3")
	})
}

func TestTheCheckerFindsAFaultInAReplayAndNoOther(t *testing.T) {
	t.Parallel()
	check := func(names ...string) harness.Result {
		folder, result := record(t, "cpu", append([]string{"--", kernels(t, "cpu")}, names...)...)
		result.WantOK(t)
		return ferry(t, "check", "--", harness.Tree().Command(), "replay", folder)
	}
	check("deep", "list", "edges", "globals", "steps").WantSuccess(t).WantStderr(t, "ferry check: 0 errors")
	check("overruns").WantFailure(t, "kernels.c:149 in overruns read up to 8 bytes past the end of samples[:N]", "ferry check: 1 error")
}

func TestADebuggerStopsInAReplayedKernel(t *testing.T) {
	t.Parallel()
	if os.Getenv("FERRY_TEST_BUNDLE") != "" {
		t.Skip("the bundle has no gdb")
	}
	folder, result := record(t, "cpu", "--kernel", "deep", "--", kernels(t, "cpu", "-O0"), "deep")
	result.WantOK(t)
	harness.Exec(t, harness.Command{Argv: []string{
		"gdb", "-nx", "-batch", "-ex", "set breakpoint pending on", "-ex", "break kernels.c:25", "-ex", "run", "-ex", "print grid.rows[1].values[2]",
		"--args", harness.Tree().Command(), "replay", folder,
	}}).WantStdout(t, "kernels.c:25", "$1 = 3")
}

func TestAnOpenACCKernelInFortranReplays(t *testing.T) {
	eachDevice(t, func(t *testing.T, device string) {
		build := harness.Build{Source: "testdata/queues.f90", Ferry: true, Clang: 22, Target: harness.TargetOf(device), Flags: []string{"-fopenacc"}}
		folder, result := record(t, device, "--kernel", "queues.f90:14", "--", harness.Compile(t, build))
		result.WantOK(t)
		ferry(t, "replay", folder).WantSuccess(t).WantStdout(t, "queues.f90:14", "result:   the same")
		launches, _, err := recording.Find(folder, "")
		if err != nil {
			t.Fatal(err)
		}
		if field := launches[0].Blocks[0].Layout; field.Name != "field" || field.Type == 0 || !field.Fortran {
			t.Errorf("an allocatable array is stored as %+v, so no tolerance would apply to it", field)
		}
	})
}

func TestEachRankHasAFolder(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	for _, rank := range []string{"0", "1"} {
		argv := []string{"record", "--device", "cpu", "-o", folder, "--", kernels(t, "cpu"), "deep"}
		harness.Ferry(t, harness.Command{Argv: argv, Env: []string{"OMPI_COMM_WORLD_RANK=" + rank}}).WantOK(t).WantStderr(t, "rank-"+rank)
	}
	ferry(t, "replay", folder).WantSuccess(t).WantStdout(t, "4 launches, 0 with")
	ferry(t, "replay", filepath.Join(folder, "rank-1")).WantSuccess(t).WantStdout(t, "2 launches, 0 with")
	ferry(t, "record", "-o", folder, "--", kernels(t, "cpu")).WantFailure(t, "holds a recording already")
}

func TestTheProgramGoesOnWhenALaunchDoesNotFit(t *testing.T) {
	t.Parallel()
	for limit, cause := range map[string]string{
		`set -- --limit 8M "$@"`:                       "the recording's limit leaves",
		"ulimit -f 8192":                               "`ulimit -f` allows",
		`mount -t tmpfs -o size=32m none "$RECORDING"`: "the disk is too full",
	} {
		t.Run(cause, func(t *testing.T) {
			argv := []string{"sh", "-ec", limit + `; "$0" record --device cpu -o "$RECORDING" "$@"; ls "$RECORDING"; "$0" replay "$RECORDING"`,
				harness.Tree().Command(), "--", kernels(t, "cpu"), "large", "deep"}
			if strings.HasPrefix(limit, "mount") {
				if harness.Exec(t, harness.Command{Argv: []string{"unshare", "-rm", "mount", "-t", "tmpfs", "none", t.TempDir()}}).ExitCode != 0 {
					t.Skip("this machine lets no user mount a small file system")
				}
				argv = append([]string{"unshare", "-rm"}, argv...)
			}
			result := harness.Exec(t, harness.Command{Argv: argv, Env: []string{"RECORDING=" + t.TempDir()}})
			result.WantSuccess(t).WantStderr(t, "in large is not recorded", cause).WantStdout(t, "ok\n", "2 launches, 0 with")
			if strings.Contains(result.Stdout, "large") {
				t.Errorf("a part of the launch was left behind: %v", result)
			}
		})
	}
}

func TestADamagedRecordingIsRefusedWithTheCause(t *testing.T) {
	t.Parallel()
	saved, result := record(t, "cpu", "--kernel", "deep", "--", kernels(t, "cpu"), "deep")
	result.WantOK(t)
	entries, err := os.ReadDir(saved)
	if err != nil {
		t.Fatal(err)
	}
	replace := func(old, with string) func(string) string {
		return func(text string) string { return strings.ReplaceAll(text, old, with) }
	}
	half, flip := func(text string) string { return text[:len(text)/2] }, func(text string) string { return text[:40] + string([]byte{text[40] ^ 1}) + text[41:] }
	for _, c := range []struct {
		file   string
		change func(string) string // nil removes the file
		cause  string              // empty if it does no harm
	}{
		{"before.memory", half, "before.memory is cut short"},
		{"after.memory", nil, "after.memory is missing"},
		{"before.pointers", flip, "before.pointers has changed"},
		{"0-0-x86-64.image", flip, "0-0-x86-64.image has changed"},
		{"launch.json", nil, "launch.json is missing"},
		{"launch.json", half, "launch.json is cut short"},
		{"launch.json", replace(`"number": 1`, `"number": 2`), "launch.json has changed"},
		{"launch.json", replace(`"version": 1`, `"version": 99`), "version 99 of the format"},
		{"launch.json", func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }, ""},
	} {
		folder := t.TempDir()
		path := filepath.Join(folder, c.file)
		err := os.CopyFS(folder, os.DirFS(filepath.Join(saved, entries[0].Name())))
		text, _ := os.ReadFile(path)
		if err != nil || os.Remove(path) != nil || c.change != nil && os.WriteFile(path, []byte(c.change(string(text))), 0o666) != nil {
			t.Fatal("cannot change a copy of the recording: ", err)
		}
		if result := ferry(t, "replay", folder); c.cause == "" {
			result.WantSuccess(t).WantStdout(t, "the same")
		} else if result.WantFailure(t, "cannot be replayed", c.cause); result.Stdout != "" {
			t.Errorf("it was replayed: %v", result)
		}
	}
}

func TestBadFlagsNameTheirCause(t *testing.T) {
	t.Parallel()
	ferry(t, "record", "--limit", "lots", "--", "true").WantFailure(t, "--limit lots: expected a size")
	ferry(t, "record", "--launch", "0", "--", "true").WantFailure(t, "--launch 0: expected a whole number from 1")
	ferry(t, "replay", t.TempDir()).WantFailure(t, "holds no recorded launch")
	ferry(t, "replay", "--tolerance", "-1", ".").WantFailure(t, "a tolerance is a number from 0")
	folder, _ := record(t, "cpu", "--", kernels(t, "cpu"))
	ferry(t, "replay", "--device", "hsa", folder).WantFailure(t, "no chosen device can run the kernel", "images for x86-64")
}
