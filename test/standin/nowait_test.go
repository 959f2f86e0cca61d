package standin_test

import (
	"testing"

	"ferry/test/harness"
	"ferry/test/standin"
)

func TestDependentRegionsAreQueuedBeforeTheFirstOneEnds(t *testing.T) {
	t.Parallel()
	program := standin.Disguise(t, harness.Compile(t, harness.Build{Source: "testdata/chain.c"}), 90)
	result, calls := standin.Driver{}.Trace(t, harness.Command{Argv: []string{program}})
	result.WantOK(t)
	launches := 0
	for _, call := range calls {
		if call.Name == "cuEventQuery" {
			break
		}
		if call.Name == "cuLaunchKernel" {
			launches++
		}
	}
	if launches != 10 {
		t.Errorf("%d of 10 kernels were launched before the first was polled", launches)
	}
}
