package standin_test

import (
	"debug/elf"
	"os"
	"strings"
	"testing"

	"ferry/test/harness"
	"ferry/test/standin"
)

// wantRefusal checks a program that no device can run under each value of OMP_TARGET_OFFLOAD.
func wantRefusal(t *testing.T, program string, texts ...string) {
	t.Helper()
	const onHost = "0 devices\nran on the host\n"
	for _, policy := range []string{"", "default"} {
		result := standin.Driver{}.Run(t, command(program, "OMP_TARGET_OFFLOAD="+policy))
		wantOutput(t, result.WantStderr(t, texts...), onHost)
		if count := strings.Count(result.Stderr, "ferry: warning"); count != 1 {
			t.Errorf("want one warning: %s", result)
		}
	}
	stopped := standin.Driver{}.Run(t, command(program, "OMP_TARGET_OFFLOAD=MANDATORY"))
	if stopped.WantFailure(t, append(texts, "ferry: error", "OMP_TARGET_OFFLOAD")...); strings.Contains(stopped.Stdout, "ran on") {
		t.Errorf("the region ran: %s", stopped)
	}
	disabled := standin.Driver{}.Run(t, command(program, "OMP_TARGET_OFFLOAD=disabled"))
	wantOutput(t, disabled, onHost)
	wantQuiet(t, disabled)
}

func TestAnImageForAnotherGPUIsNamed(t *testing.T) {
	program := standin.Disguise(t, compile(t, "each_device.c", harness.X86), 80)
	wantRefusal(t, program, "built for sm_80", "device 0 is sm_90", "rebuild with --offload-arch=sm_90")
}

func TestTheCPUDeviceTakesOverFromAnotherGPUAndSaysSo(t *testing.T) {
	result := standin.Driver{GPUs: []int{80}}.Run(t, command(compile(t, "each_device.c", harness.SM90AndX86)))
	wantOutput(t, result.WantStderr(t, "sm_90", "device 0 is sm_80", "cpu device"), "1 devices\nvisit 1 to device 0\n")
}

func TestATruncatedImageIsNamed(t *testing.T) {
	program := standin.EditImages(t, compile(t, "each_device.c", harness.SM90AndX86), func(header *elf.Header64) { header.Shoff += 1 << 20 })
	wantRefusal(t, program, "truncated")
}

func TestAnUnknownVersionOfEntriesIsNamed(t *testing.T) {
	program := harness.Compile(t, harness.Build{Source: "testdata/each_device.c", Clang: 22})
	code, err := os.ReadFile(program)
	if err != nil {
		t.Fatal(err)
	}
	file, err := elf.NewFile(strings.NewReader(string(code)))
	if err != nil {
		t.Fatal(err)
	}
	const versionOffset = 8
	code[file.Section("llvm_offload_entries").Offset+versionOffset] = 9
	wantRefusal(t, harness.WriteFile(t, "program", string(code)), "unknown ABI version 9")
}

func TestAnUnknownVersionOfKernelArgumentsIsNamed(t *testing.T) {
	program := standin.Disguise(t, compile(t, "future_arguments.c", harness.X86), 90)
	standin.Driver{}.Run(t, command(program)).WantFailure(t, "ferry: error", "unknown ABI version 77")
}

func TestUnifiedMemoryMovesToTheCPUDeviceFromAGPUThatLacksIt(t *testing.T) {
	result, calls := standin.Driver{}.Trace(t, command(compile(t, "unified.c", harness.SM90AndX86)))
	result.WantOK(t).WantStderr(t, "unified_shared_memory", "Stand-in GPU 0", "cpu device")
	if retained := calls.Named("cuDevicePrimaryCtxRetain"); len(retained) > 0 {
		t.Errorf("contexts were created: %v", retained)
	}
}

func TestAGPUThatLacksUnifiedMemorySaysSoBeforeItsFirstKernel(t *testing.T) {
	program := standin.Disguise(t, compile(t, "unified.c", harness.X86), 90)
	result := standin.Driver{Fail: "cuLaunchKernel"}.Run(t, command(program))
	result.WantFailure(t, "unified_shared_memory", "cannot reach host memory")
}

func TestAnImageThatCallsTheHostIsRefused(t *testing.T) {
	for _, flags := range [][]string{{"-DCLIENT=__llvm_rpc_client"}, {"-DCLIENT=client", "-DTHROUGH_POINTER"}} {
		program := compile(t, "rpc.c", harness.SM90AndX86, flags...)
		result, calls := standin.Driver{}.Trace(t, command(program))
		result.WantFailure(t, "ferry: error", "RPC server", "does not provide", "FERRY_DEVICE=cpu")
		if launches := calls.Named("cuLaunchKernel"); len(launches) > 0 {
			t.Errorf("kernels were launched: %v", launches)
		}
		harness.Run(t, "cpu", command(program)).WantOK(t)
	}
}

func TestAnImageThatNeverUsesItsClientRuns(t *testing.T) {
	standin.Driver{}.Run(t, command(compile(t, "rpc.c", harness.SM90AndX86, "-DCLIENT=__llvm_rpc_client", "-DUNUSED"))).WantOK(t)
}
