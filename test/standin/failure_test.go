package standin_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"ferry/test/harness"
	"ferry/test/standin"
)

// harmless are the calls whose failure costs only speed.
var harmless = []string{"cuPointerGetAttributes", "cuEventElapsedTime", "cuOccupancyMaxActiveBlocksPerMultiprocessor"}

func TestAnErrorAtEachCallInTurnIsReported(t *testing.T) {
	c := command(compile(t, "every_call.cpp", harness.SM90AndX86),
		"FERRY_DEVICE=cuda", "OMP_TARGET_OFFLOAD=mandatory", "FERRY_POOL_LIMIT=512k", "FERRY_EARLY_START=off",
		"LIBOMPTARGET_STACK_SIZE=4k", "LIBOMPTARGET_SHARED_MEMORY_SIZE=64k")
	c.Timeout = 20 * time.Second
	result, calls := standin.Driver{}.Trace(t, c)
	result.WantOK(t)
	seen := map[string]int{}
	for _, call := range calls {
		seen[call.Name]++
		// One of these comes before every other call, and its failure is reported as that call's.
		if call.Name == "cuCtxSetCurrent" && seen[call.Name] > 1 {
			continue
		}
		ordinal := seen[call.Name]
		fail := fmt.Sprintf("%s:%d", call.Name, ordinal)
		t.Run(fail, func(t *testing.T) {
			t.Parallel()
			result, calls := standin.Driver{Fail: fail}.Trace(t, c)
			switch {
			case len(calls.Named(call.Name)) < ordinal: // a poll that this run had no need of
				result.WantOK(t)
			case slices.Contains(harmless, call.Name):
				result.WantOK(t)
			case strings.Contains(call.Name, "Register") || strings.Contains(call.Name, "GetDevicePointer"):
				result.WantSuccess(t).WantStdout(t, "a routine refused")
			default:
				wantReport(t, result, "CUDA_ERROR_UNKNOWN")
			}
		})
	}
}

func wantReport(t *testing.T, r harness.Result, texts ...string) {
	t.Helper()
	r.WantFailure(t, texts...)
	if strings.Count(r.Stderr, "ferry: error") != 1 || strings.Contains(r.Stderr, "internal") || strings.Contains(r.Stdout, "wrong") {
		t.Fatalf("want one report of the driver's error: %s", r)
	}
}

func TestAKernelFaultNamesItsRegion(t *testing.T) {
	const illegalAddress = 700
	c := command(compile(t, "each_device.c", harness.SM90AndX86))
	wantReport(t, standin.Driver{Fail: "cuLaunchKernel", Error: illegalAddress}.Run(t, c), "each_device.c:14", "illegal memory access")
}

func TestAFullGPUIsReported(t *testing.T) {
	c := command(compile(t, "every_call.cpp", harness.SM90AndX86))
	const outOfMemory = 2
	wantReport(t, standin.Driver{Fail: "cuMemAlloc_v2", Error: outOfMemory}.Run(t, c), "memory", "every_call.cpp")
}
