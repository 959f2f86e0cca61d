package standin_test

import (
	"slices"
	"testing"

	"ferry/test/harness"
	"ferry/test/standin"
)

func TestAKernelLanguagesLaunchReachesTheDriver(t *testing.T) {
	t.Parallel()
	for _, clang := range []int{22, 23} {
		program := harness.Compile(t, harness.Build{Source: "testdata/kernel_language.cpp", Clang: clang, Target: harness.CUDAViaLLVM})
		result, calls := standin.Driver{}.Trace(t, harness.Command{Argv: []string{program}})
		result.WantOK(t)
		if launches := calls.Named("cuLaunchKernel"); len(launches) != 1 || !slices.Equal(launches[0].Details, []string{"add", "3", "32", "256"}) {
			t.Errorf("got the launches %v, want one of add with 3 teams, 32 threads and 256 shared bytes", launches)
		}
	}
}
