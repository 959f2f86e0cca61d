package standin_test

import (
	"path/filepath"
	"strings"
	"testing"

	"ferry/test/harness"
	"ferry/test/standin"
)

const deviceWideWait = "cuCtxSynchronize"

func withLibrary(t *testing.T, source string, flags ...string) string {
	t.Helper()
	flags = append(flags, "-isystem", filepath.Join(harness.CUDAPath(), "include"), "-I", harness.Path("test/standin/testdata/library"))
	return standin.Disguise(t, harness.Compile(t, harness.Build{Source: source, Ferry: true, Flags: flags}), 90)
}

func TestALibraryWorksOnMappedDataWithNoDeviceWideWait(t *testing.T) {
	t.Parallel()
	program := withLibrary(t, "testdata/libraries.c", "-fopenacc")
	for _, name := range []string{"get_stream", "set_stream", "between_queues", "default_stream", "current_context", "freed_in_use", "handles"} {
		t.Run(name, func(t *testing.T) {
			for _, setting := range []string{"FERRY_RUN_AHEAD=off", runAhead, "FERRY_PROFILE=" + t.TempDir()} {
				c := harness.Command{Argv: []string{program, name}, Env: []string{setting}}
				wantCalls(t, standin.Driver{GPUs: []int{90, 90}}, c, map[string]int{deviceWideWait: 0})
			}
		})
	}
}

func TestOneWaitCoversManyFreesOfExposedMemory(t *testing.T) {
	t.Parallel()
	c := harness.Command{Argv: []string{withLibrary(t, "testdata/libraries.c", "-fopenacc"), "many_frees"}}
	wantCalls(t, standin.Driver{}, c, map[string]int{deviceWideWait: 2})
}

func TestAPauseGivesTheIdlePoolBack(t *testing.T) {
	t.Parallel()
	standin.Driver{}.Run(t, harness.Command{Argv: []string{withLibrary(t, "testdata/libraries.c", "-fopenacc"), "pause"}}).WantOK(t)
}

func TestTheCuBLASExamplesAreRight(t *testing.T) {
	t.Parallel()
	for source, flag := range map[string]string{"openmp.c": "-fopenmp", "openacc.c": "-fopenacc"} {
		program := withLibrary(t, harness.Path("examples/cublas/"+source), flag)
		wantCalls(t, standin.Driver{}, command(program), map[string]int{"cuLaunchKernel": 2, "cuLaunchHostFunc": 1, deviceWideWait: 0})
	}
}

func TestTheDriverSeesEachKernelEndWhereManagedMemoryNeedsThat(t *testing.T) {
	t.Parallel()
	wantCalls(t, standin.Driver{WSL: true}, repeats(t, "one grid"), map[string]int{writeFlag: 0, makeGraph: 1})
}

func TestAToolOfNVIDIAsSeesNamedRangesAndPlainLaunches(t *testing.T) {
	t.Parallel()
	tool := harness.Compile(t, harness.Build{Source: "testdata/nvtx_tool.c", Target: harness.Host, Shared: true})
	result, calls := standin.Driver{}.Trace(t, command(compile(t, "ranges.c", harness.SM90AndX86), "NVTX_INJECTION64_PATH="+tool))
	ranges := func(count int, name string) string { return strings.Repeat("push 0 "+name+"\npop 0\n", count) }
	wantOutput(t, result, ranges(1, "data construct at ranges.c:6")+ranges(40, "kernel at ranges.c:8 in main")+
		ranges(1, "kernel at ranges.c:11 in main")+ranges(1, "update at ranges.c:14")+"ok\n")
	if launches := len(calls.Named("cuLaunchKernel")); launches != 41 {
		t.Errorf("%d of 41 kernels were launched with no graph", launches)
	}
}

func TestUnderComputeSanitizerEachMappingIsAnAllocationOfItsSize(t *testing.T) {
	t.Parallel()
	result, calls := standin.Driver{}.Trace(t, command(compile(t, "ranges.c", harness.SM90AndX86), "NV_SANITIZER_INJECTION_PORT_BASE=1"))
	result.WantOK(t)
	if allocations := calls.Named("cuMemAlloc_v2"); allocations[len(allocations)-1].Details[0] != "16" {
		t.Errorf("the allocations were %v", allocations)
	}
}

func TestADriverThatAddressSanitizerLeavesNoRoomForNamesTheOption(t *testing.T) {
	t.Parallel()
	const outOfMemory = 2
	program := withLibrary(t, "testdata/ranges.c", "-fsanitize=address")
	standin.Driver{Fail: "cuInit", Error: outOfMemory}.Run(t, command(program)).WantStderr(t, "ASAN_OPTIONS=protect_shadow_gap=0")
}
