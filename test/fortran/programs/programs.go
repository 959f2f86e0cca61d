// Package programs runs Fortran programs on each device. Package amd runs them on the emulator.
package programs

import (
	"path/filepath"
	"strings"
	"testing"

	"ferry/test/harness"
)

// flagsOf gives the flag that a program needs, by the start of its name.
var flagsOf = map[string][]string{"acc": {"-fopenacc"}, "concurrent": {"-fdo-concurrent-to-openmp=device"}}

// Test builds each program for a target at each level, and runs it. It must print "ok".
func Test(t *testing.T, target harness.Target, levels []string, run func(*testing.T, harness.Command) harness.Result) {
	t.Helper()
	sources, err := filepath.Glob(harness.Path("test/fortran/programs/testdata/*.f90"))
	if err != nil || len(sources) == 0 {
		t.Fatalf("no programs found: %v", err)
	}
	for _, source := range sources {
		kind, _, _ := strings.Cut(filepath.Base(source), "_")
		for _, level := range levels {
			t.Run(filepath.Base(source)+level, func(t *testing.T) {
				t.Parallel()
				program := harness.Compile(t, harness.Build{Source: source, Target: target, Clang: 22, Ferry: true, Flags: append([]string{level}, flagsOf[kind]...)})
				run(t, harness.Command{Argv: []string{program}, Env: []string{"OMP_TARGET_OFFLOAD=mandatory", "OMP_NUM_THREADS=2", "LIBOMPTARGET_STACK_SIZE=8192"}}).WantOK(t)
			})
		}
	}
}
