package standin_test

import (
	"slices"
	"testing"

	"ferry/test/harness"
	"ferry/test/standin"
)

func compile(t *testing.T, name string, target harness.Target, flags ...string) string {
	t.Helper()
	return harness.Compile(t, harness.Build{Source: "testdata/" + name, Target: target, Flags: flags})
}

func command(program string, env ...string) harness.Command {
	return harness.Command{Argv: []string{program}, Env: env}
}

func gpusOf(calls standin.Calls) (gpus []int) {
	for _, call := range calls {
		gpus = append(gpus, call.GPU)
	}
	return gpus
}

func wantOutput(t *testing.T, r harness.Result, stdout string) {
	t.Helper()
	if r.WantSuccess(t).Stdout != stdout {
		t.Fatalf("want the output %q: %s", stdout, r)
	}
}

func wantQuiet(t *testing.T, r harness.Result) {
	t.Helper()
	if r.Stderr != "" {
		t.Fatalf("want no message: %s", r)
	}
}

func TestEachGPUHasItsNumberAndItsOwnGlobals(t *testing.T) {
	result, calls := standin.Driver{GPUs: []int{90, 90, 90}}.Trace(t, command(compile(t, "each_device.c", harness.SM90AndX86)))
	wantOutput(t, result, "3 devices\nvisit 1 to device 0\nvisit 1 to device 1\nvisit 1 to device 2\n")
	wantQuiet(t, result)
	if gpus := gpusOf(calls.Named("cuLaunchKernel")); !slices.Equal(gpus, []int{0, 1, 2}) {
		t.Errorf("kernels ran on GPUs %v", gpus)
	}
}

func TestOnlyGPUsThatRunTheProgramAreNumbered(t *testing.T) {
	result, calls := standin.Driver{GPUs: []int{80, 90, 100, 90}}.Trace(t, command(compile(t, "each_device.c", harness.SM90AndX86)))
	wantOutput(t, result, "2 devices\nvisit 1 to device 0\nvisit 1 to device 1\n")
	if gpus := gpusOf(calls.Named("cuLaunchKernel")); !slices.Equal(gpus, []int{1, 3}) {
		t.Errorf("kernels ran on GPUs %v", gpus)
	}
}

func TestGPUsComeBeforeACPUDeviceThatIsAskedFor(t *testing.T) {
	result, calls := standin.Driver{}.Trace(t, command(compile(t, "each_device.c", harness.SM90AndX86), "FERRY_DEVICE=cpu,CUDA"))
	wantOutput(t, result, "2 devices\nvisit 1 to device 0\nvisit 1 to device 1\n")
	if launches := calls.Named("cuLaunchKernel"); len(launches) != 1 {
		t.Errorf("the GPU ran %v", launches)
	}
}

func TestALaterMinorVersionRunsAnEarlierImage(t *testing.T) {
	program := standin.Disguise(t, compile(t, "each_device.c", harness.X86), 86)
	result, calls := standin.Driver{GPUs: []int{89, 80}}.Trace(t, command(program))
	wantOutput(t, result, "1 devices\nvisit 1 to device 0\n")
	if gpus := gpusOf(calls.Named("cuLaunchKernel")); !slices.Equal(gpus, []int{0}) {
		t.Errorf("kernels ran on GPUs %v", gpus)
	}
}

func TestRegisteringAndCountingCreateNoContext(t *testing.T) {
	program := compile(t, "each_device.c", harness.SM90AndX86)
	result, calls := standin.Driver{GPUs: []int{90, 90}}.Trace(t, harness.Command{Argv: []string{program, "count"}})
	wantOutput(t, result, "2 devices\n")
	if retained := calls.Named("cuDevicePrimaryCtxRetain"); len(retained) > 0 {
		t.Errorf("contexts were created: %v", retained)
	}
}

func TestOnlyTheGPUInUseGetsAContext(t *testing.T) {
	program := compile(t, "unified.c", harness.SM90AndX86)
	result, calls := standin.Driver{GPUs: []int{90, 90, 90}, ReachesHost: true}.Trace(t, command(program, "OMP_DEFAULT_DEVICE=1"))
	wantQuiet(t, result.WantOK(t))
	if retained := calls.Named("cuDevicePrimaryCtxRetain"); len(retained) != 1 || retained[0].Details[0] != "1" {
		t.Errorf("contexts were created for %v", retained)
	}
}

func TestTheDriverIsLeftAloneWhenNoGPUIsWanted(t *testing.T) {
	for name, c := range map[string]harness.Command{
		"no NVIDIA image":   command(compile(t, "each_device.c", harness.X86)),
		"the cpu asked for": command(compile(t, "each_device.c", harness.SM90AndX86), "FERRY_DEVICE=cpu"),
	} {
		result, calls := standin.Driver{}.Trace(t, c)
		wantOutput(t, result, "1 devices\nvisit 1 to device 0\n")
		if len(calls) > 0 {
			t.Errorf("with %s, the driver got %v", name, calls)
		}
	}
}

func TestTheCPUDeviceQuietlyServesADriverWithNoGPU(t *testing.T) {
	result := standin.Driver{GPUs: []int{}}.Run(t, command(compile(t, "each_device.c", harness.SM90AndX86)))
	wantOutput(t, result, "1 devices\nvisit 1 to device 0\n")
	wantQuiet(t, result)
}

func TestStackAndHeapSizesReachTheDriver(t *testing.T) {
	c := command(compile(t, "each_device.c", harness.SM90AndX86), "LIBOMPTARGET_STACK_SIZE=8k", "LIBOMPTARGET_HEAP_SIZE=1M")
	result, calls := standin.Driver{}.Trace(t, c)
	result.WantSuccess(t)
	var limits []string
	for _, call := range calls.Named("cuCtxSetLimit") {
		limits = append(limits, call.Details...)
	}
	if !slices.Equal(limits, []string{"0", "8192", "2", "1048576"}) {
		t.Errorf("the limits and their values were %v", limits)
	}
}

func TestACopyBetweenGPUsIsTheDriversOwn(t *testing.T) {
	c := command(standin.Disguise(t, compile(t, "peers.c", harness.X86), 90))
	for _, fail := range []string{"", "cuDeviceCanAccessPeer", "cuCtxEnablePeerAccess"} {
		result, calls := standin.Driver{GPUs: []int{90, 90}, Fail: fail}.Trace(t, c)
		result.WantOK(t)
		if gpus := gpusOf(calls.Named("cuMemcpyPeerAsync")); !slices.Equal(gpus, []int{1, 1}) || len(calls.Named("cuDeviceCanAccessPeer")) != 1 {
			t.Errorf("with %q failing, want two peer copies after one question: %v", fail, calls)
		}
	}
	wantReport(t, standin.Driver{GPUs: []int{90, 90}, Fail: "cuMemcpyPeerAsync"}.Run(t, c), "cuMemcpyPeerAsync")
}
