package standin_test

import (
	"testing"

	"ferry/test/harness"
	"ferry/test/standin"
)

// The symbols of the calls that make repeated regions faster.
const (
	makeGraph    = "cuGraphInstantiateWithFlags"
	setArguments = "cuGraphExecKernelNodeSetParams_v2"
	launchGraph  = "cuGraphLaunch"
	writeFlag    = "cuStreamWriteValue32_v2"
)

func repeats(t *testing.T, way string, env ...string) harness.Command {
	t.Helper()
	return harness.Command{Argv: []string{compile(t, "repeats.c", harness.SM90AndX86), way}, Env: env}
}

func wantCalls(t *testing.T, driver standin.Driver, c harness.Command, counts map[string]int) {
	t.Helper()
	result, calls := driver.Trace(t, c)
	result.WantOK(t)
	for name, count := range counts {
		if got := len(calls.Named(name)); got != count {
			t.Errorf("%s was called %d times, not %d", name, got, count)
		}
	}
}

// The 32nd launch is a graph's first.
func TestARepeatedLaunchBecomesAGraphThatChangesOnlyWithItsArguments(t *testing.T) {
	t.Parallel()
	wantCalls(t, standin.Driver{}, repeats(t, "one grid"), map[string]int{"cuLaunchKernel": 31, makeGraph: 1, launchGraph: 69, setArguments: 6})
}

func TestEachGridHasAGraphUpToTheLimit(t *testing.T) {
	t.Parallel()
	for limit, graphs := range map[string]int{"": 3, "2": 2, "off": 0} {
		wantCalls(t, standin.Driver{}, repeats(t, "three grids", "FERRY_GRAPHS="+limit), map[string]int{makeGraph: graphs})
	}
}

func TestAnUnloadedLibraryGivesItsGraphsBack(t *testing.T) {
	t.Parallel()
	c := repeats(t, "reload", "FERRY_GRAPHS=1")
	c.Argv = append(c.Argv, harness.Compile(t, harness.Build{
		Source: "testdata/repeats.c", Target: harness.SM90AndX86, Shared: true, Flags: []string{"-DLIBRARY"},
	}))
	wantCalls(t, standin.Driver{}, c, map[string]int{makeGraph: 2, "cuGraphExecDestroy": 2, "cuGraphDestroy": 2})
}

func TestAThreadThatIsAloneWaitsForAFlag(t *testing.T) {
	t.Parallel()
	wantCalls(t, standin.Driver{}, repeats(t, "one grid"), map[string]int{writeFlag: 85})
}

func TestCompanyOrCopiesKeepLaunchesOrdinary(t *testing.T) {
	t.Parallel()
	for _, way := range []string{"turns", "copies"} {
		wantCalls(t, standin.Driver{}, repeats(t, way), map[string]int{writeFlag: 0, launchGraph: 0})
	}
}

func TestAnOldDriverGetsOrdinaryLaunches(t *testing.T) {
	t.Parallel()
	wantCalls(t, standin.Driver{Old: true}, repeats(t, "one grid"), map[string]int{"cuLaunchKernel": 100})
}

func TestARefusedGraphOrFlagCostsOnlySpeed(t *testing.T) {
	t.Parallel()
	for fail, counts := range map[string]map[string]int{
		"cuGraphCreate":           {"cuGraphCreate": 1, "cuLaunchKernel": 100},
		"cuGraphAddKernelNode_v2": {"cuGraphCreate": 1, "cuLaunchKernel": 100},
		makeGraph:                 {"cuGraphCreate": 1, "cuLaunchKernel": 100},
		setArguments + ":2":       {"cuLaunchKernel": 32, launchGraph: 68},
		launchGraph + ":5":        {"cuLaunchKernel": 32},
		writeFlag + ":3":          {writeFlag: 3},
	} {
		wantCalls(t, standin.Driver{Fail: fail}, repeats(t, "one grid"), counts)
	}
}

func TestAFaultIsReportedThoughNoFlagIsWritten(t *testing.T) {
	t.Parallel()
	const illegalAddress = 700
	for _, fail := range []string{launchGraph + ":5", writeFlag + ":5"} {
		wantReport(t, standin.Driver{Fail: fail, Error: illegalAddress}.Run(t, repeats(t, "one grid")), "repeats.c:16", "illegal memory access")
	}
}
