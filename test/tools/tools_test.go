// Package tools holds that Ferry works beside debuggers, sanitizers and other people's tools.
package tools

import (
	"bufio"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ferry/test/harness"
)

const (
	source     = "testdata/overrun.c"
	kernelLine = "overrun.c:16"
)

func command(argv ...string) harness.Command {
	return harness.Command{Argv: argv, Env: []string{"OMP_NUM_THREADS=2"}}
}

func wantQuietOK(t *testing.T, r harness.Result) {
	t.Helper()
	if r.WantOK(t).Stderr != "" {
		t.Fatalf("want no message: %s", r)
	}
}

func TestASanitizedProgramRunsAndItsKernelsAreCheckedOnCPU(t *testing.T) {
	for _, c := range []struct{ sanitizer, mistake, report string }{
		{"address", "overrun", "heap-buffer-overflow"},
		{"undefined", "overflow", "signed integer overflow"},
	} {
		for _, clang := range harness.X86.Clangs() {
			t.Run(fmt.Sprint(c.sanitizer, clang), func(t *testing.T) {
				t.Parallel()
				program := harness.Compile(t, harness.Build{Source: source, Ferry: true, Clang: clang, Flags: []string{"-O0", "-fsanitize=" + c.sanitizer}})
				command := func(argv ...string) harness.Command {
					run := command(argv...)
					if clang >= 23 { // its libomp leaks in its usual way of finding the cores
						run.Env = append(run.Env, "KMP_TOPOLOGY_METHOD=cpuinfo")
					}
					return run
				}
				wantQuietOK(t, harness.Exec(t, command(program)))
				for _, device := range harness.CPUDevices {
					wantQuietOK(t, harness.Run(t, device, command(program)))
				}
				harness.Run(t, "cpu", command(program, c.mistake)).WantStderr(t, c.report, kernelLine)
			})
		}
	}
}

func TestAProgramWithGCCsAddressSanitizerOffloadsFromALibrary(t *testing.T) {
	t.Parallel()
	library := harness.Compile(t, harness.Build{Source: source, Ferry: true, Shared: true, Flags: []string{"-Dmain=run"}})
	main := harness.WriteFile(t, "main.c", "int run(int, char **);\nint main(int count, char **arguments) { run(count, arguments); }\n")
	program := filepath.Join(t.TempDir(), "program")
	harness.Exec(t, command("gcc", "-fsanitize=address", main, library, "-o", program)).WantSuccess(t)
	wantQuietOK(t, harness.Exec(t, command(program)))
	wantQuietOK(t, harness.Run(t, "cpu", command(program)))
}

func TestAToolThatInterposesFollowsFerryRunIntoTheProgram(t *testing.T) {
	t.Parallel()
	program := harness.Compile(t, harness.Build{Source: source})
	c := command(program)
	c.Env = append(c.Env, "LD_PRELOAD="+harness.Compile(t, harness.Build{Source: "testdata/interposer.c", Target: harness.Host, Shared: true}))
	harness.Run(t, "cpu", c).WantOK(t).WantStderr(t, "following "+program)
}

func TestAProgramFromGCCIsToldOnceThatItDoesNotRunOnFerry(t *testing.T) {
	t.Parallel()
	for flag, c := range map[string]struct {
		directive string
		warnings  int
	}{"-fopenmp": {"omp target", 1}, "-fopenacc": {"acc parallel", 1}, "-pthread": {"omp parallel", 0}} {
		main := harness.WriteFile(t, "main.c", "int main(void) {\n#pragma "+c.directive+"\n{ volatile int x = 1; }\n}\n")
		program := filepath.Join(t.TempDir(), "program")
		harness.Exec(t, command("gcc", "-fopenmp", flag, "-foffload=disable", main, "-o", program)).WantSuccess(t)
		if r := harness.Run(t, "", command(program)).WantSuccess(t); strings.Count(r.Stderr, program+" was built by GCC") != c.warnings {
			t.Errorf("want %d warnings for %s: %s", c.warnings, c.directive, r)
		}
	}
}

func TestValgrindFindsTheProgramsErrorsAndNoneOfFerrys(t *testing.T) {
	t.Parallel()
	program := harness.Compile(t, harness.Build{Source: source, Flags: []string{"-gdwarf-4"}})
	valgrind := func(device string, argv ...string) harness.Result {
		rules := filepath.Join(string(harness.Tree()), "share/ferry/valgrind.supp")
		return harness.Run(t, device, command(append([]string{"valgrind", "--error-exitcode=9", "--suppressions=" + rules}, argv...)...))
	}
	valgrind("cpu", program).WantOK(t).WantStderr(t, "ERROR SUMMARY: 0 errors")
	valgrind("cpu", program, "overrun").WantFailure(t, "Invalid write of size 4", "0 bytes after a block of size 400")
	if r := valgrind("isolated", program).WantFailure(t, "valgrind cannot reserve", "--device cpu"); strings.Contains(r.Stderr, "ulimit") {
		t.Errorf("no limit is at fault: %s", r)
	}
}

func TestADebuggerStopsInAKernelOnIsolated(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	program := harness.Compile(t, harness.Build{Source: source, Flags: []string{"-O0"}})
	var output strings.Builder
	run := exec.CommandContext(ctx, harness.Tree().Command(), "run", "--device", "isolated", "--", program)
	run.Env, run.Stdout = append(harness.Environ(), "FERRY_WAIT_FOR_DEBUGGER=on", "OMP_NUM_THREADS=2"), &output
	messages, err := run.StderrPipe()
	if err != nil || run.Start() != nil {
		t.Fatal("the program did not start", err)
	}
	note, err := bufio.NewReader(messages).ReadString('\n')
	_, advice, found := strings.Cut(note, "run: ")
	if !found {
		t.Fatalf("want a command to run, got %q and %v", note, err)
	}
	gdb := append(strings.Fields(advice), "-batch", "-nx", "-ex", "set breakpoint pending on",
		"-ex", "break "+kernelLine+" if steps[7]", "-ex", "continue", "-ex", "print steps[7]", "-ex", "detach")
	harness.Exec(t, command(gdb...)).WantStdout(t, kernelLine, "$1 = 7")
	if err := run.Wait(); err != nil || output.String() != "ok\n" {
		t.Errorf("the program printed %q and ended with %v", output.String(), err)
	}
}
