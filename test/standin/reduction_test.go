package standin_test

import (
	"testing"

	"ferry/test/harness"
	"ferry/test/standin"
)

func TestRacingReductionsResolveTheirKernelOnceAndGiveTheirMemoryBack(t *testing.T) {
	t.Parallel()
	program := harness.Compile(t, harness.Build{Source: "testdata/reductions.c", Target: harness.SM90})
	result, calls := standin.Driver{Memory: 256 << 20}.Trace(t, harness.Command{Argv: []string{program}})
	result.WantOK(t)
	if launches, lookups := len(calls.Named("cuLaunchKernel")), len(calls.Named("cuModuleGetFunction")); launches != 4 || lookups != 1 {
		t.Errorf("%d launches took %d lookups of their kernel, want 4 and 1", launches, lookups)
	}
}
