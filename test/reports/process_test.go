package reports

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ferry/test/harness"
)

// The same binary on LLVM's runtime, which handles no signal, says what must happen.
func TestTheProgramsOwnCrashesAreAsWithoutFerry(t *testing.T) {
	t.Parallel()
	needCPU(t)
	program := compile(t, "own.c")
	for _, name := range []string{
		"segfault", "assertion", "sent", "division", "beside_kernel", "in_child",
		"early_handler", "one_shot_handler", "late_handler", "barrier", "overflow",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			want, got := harness.Exec(t, command(program, name)), harness.Run(t, "cpu", command(program, name))
			if got.Signal != want.Signal || got.ExitCode != want.ExitCode || got.Stdout != want.Stdout || got.Stderr != want.Stderr {
				t.Errorf("got %s\nwant %s", got, want)
			}
			if want.ExitCode == 3 || want.ExitCode == 2 {
				t.Errorf("the case did not run on a device: %s", want)
			}
		})
	}
}

func TestTheProgramsHandlerFollowsAReport(t *testing.T) {
	t.Parallel()
	needCPU(t)
	result := harness.Run(t, "isolated", command(compile(t, "own.c"), "handled_device_pointer"))
	result.WantFailure(t, resolve(t, "own.c", []string{"device-pointer: host code at {handled_device_pointer}"})...)
	if result.ExitCode != 42 || !strings.HasPrefix(result.Stdout, "before\nsignal 11") {
		t.Errorf("want the handler to run, and to end the program: %s", result)
	}
}

func TestAKernelsCrashInsideTheCLibrary(t *testing.T) {
	t.Parallel()
	needCPU(t)
	for name, texts := range map[string][]string{
		"kernel_assertion":  {"kernel-fault: the kernel at {kernel_assertion}", "at {kernel_assertion_line}: it failed an assertion"},
		"kernel_in_library": {"null-pointer: the kernel at {kernel_in_library}", "access at {kernel_in_library_line}", "missing is null"},
	} {
		wantReport(t, harness.Run(t, "cpu", command(compile(t, "own.c"), name)), resolve(t, "own.c", texts)...)
	}
}

func wantLogged(t *testing.T, folder string) {
	t.Helper()
	if text, err := os.ReadFile(filepath.Join(folder, "log.txt")); string(text) != "logged\n" {
		t.Errorf("the program's file holds %q (%v)", text, err)
	}
}

func TestBufferedOutputIsWritten(t *testing.T) {
	t.Parallel()
	needCPU(t)
	t.Run("C and C++", func(t *testing.T) {
		c := command(compile(t, "classes.cpp"), "streams")
		c.Dir = t.TempDir()
		wantReport(t, harness.Run(t, "isolated", c)).WantStdout(t, "from cout\n")
		wantLogged(t, c.Dir)
	})
	t.Run("Fortran", func(t *testing.T) {
		folder := t.TempDir()
		program := filepath.Join(folder, "buffered")
		harness.Ferry(t, harness.Command{Argv: []string{"fortran", "-g", "testdata/buffered.f90", "-o", program}}).WantSuccess(t)
		wantReport(t, harness.Run(t, "cpu", harness.Command{Argv: []string{program}, Dir: folder}), "overlap", "buffered.f90:8", "buffered.f90:7", "values")
		wantLogged(t, folder)
	})
}

func TestAMappingOutlivesItsLibrary(t *testing.T) {
	t.Parallel()
	needCPU(t)
	library := harness.Compile(t, harness.Build{Source: "testdata/unloaded.c", Flags: []string{"-DLIBRARY"}, Shared: true})
	result := harness.Run(t, "cpu", command(compile(t, "unloaded.c"), library, "LIBOMPTARGET_INFO=4"))
	result.WantFailure(t, resolve(t, "unloaded.c", []string{
		"overlap: the target construct at {unloaded}", "a library that has since been unloaded", "has 1 mappings", "40 bytes, host",
	})...)
}
