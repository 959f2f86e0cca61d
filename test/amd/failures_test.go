package amd

import (
	"strings"
	"testing"
	"time"

	"ferry/test/harness"
)

// wantReport checks that a program ends soon, by itself, with one report. Every interrupt is lost.
func wantReport(t *testing.T, options, program string, env []string, texts ...string) harness.Result {
	t.Helper()
	command := onRig("lose-wakeups=1,"+options, program)
	command.Timeout = 10 * time.Second
	result := run(t, command, env...).WantFailure(t, texts...)
	if result.Signal != 0 || strings.Count(result.Stderr, "ferry: error:") != 1 {
		t.Errorf("want one report and an exit: %s", result)
	}
	return result
}

func TestInjectedFailureEndsInAReport(t *testing.T) {
	t.Parallel()
	for options, text := range map[string]string{
		"fail-copy=1":      "a copy failed",
		"fail-copy=40":     "a copy failed",
		"fault-kernel=20":  "0xbad0000",
		"reject-kernel=20": "HSA_STATUS_ERROR_INVALID_PACKET_FORMAT",
	} {
		t.Run(options, func(t *testing.T) { wantReport(t, options, compile(t, "many_threads"), nil, text) })
	}
	t.Run("stall-kernel", func(t *testing.T) {
		wantReport(t, "stall-kernel=20", compile(t, "many_threads"), []string{"FERRY_TIMEOUT=1s"}, "timeout", "many_threads.c:")
	})
	t.Run("in a nowait chain", func(t *testing.T) {
		wantReport(t, "fault-kernel=5", compile(t, "nowait_chain"), nil, "0xbad0000", "nowait_chain.c:")
	})
}

func TestOutOfBoundsReportNamesKernelLineAndVariable(t *testing.T) {
	t.Parallel()
	wantReport(t, "", compile(t, "out_of_bounds"), nil, "out-of-bounds", "main", "out_of_bounds.c:9", "weights[0:n]", "past the end")
}

func TestTrapIsReported(t *testing.T) {
	t.Parallel()
	wantReport(t, "", compile(t, "trap"), nil, "trapped", "trap.c:2")
}

func TestSmallStackIsReported(t *testing.T) {
	t.Parallel()
	wantReport(t, "", compile(t, "private_stack"), []string{"LIBOMPTARGET_STACK_SIZE=16"}, "LIBOMPTARGET_STACK_SIZE")
}

func TestKernelThatNeedsTheHostIsRefused(t *testing.T) {
	for way, service := range map[string]string{"RPC": "RPC server", "RPC_THROUGH_POINTER": "RPC server", "HOSTCALL": "host calls"} {
		t.Run(way, func(t *testing.T) {
			t.Parallel()
			result := wantReport(t, "", compile(t, "host_services", "-D"+way), nil, service, "does not provide")
			if result.Stdout != "ran\n" {
				t.Errorf("only the kernel that asks for nothing should run: %s", result)
			}
		})
	}
}

func TestCodeObjectNewerThanTheRuntimeIsRefusedWithItsFix(t *testing.T) {
	t.Parallel()
	program := compile(t, "saxpy", "-mcode-object-version=6", "-w", "-Xoffload-linker", "-mllvm=-amdhsa-code-object-version=6")
	wantReport(t, "", program, nil, "version 6 needs ROCm 6.3", "-mcode-object-version=5")
}

// The driver gives a page, and does not say which of the kernels in flight touched it.
func TestHostPointerIsTracedToItsMember(t *testing.T) {
	t.Parallel()
	program := harness.Compile(t, harness.Build{Source: "../reports/testdata/kernels.c", Target: harness.GFX90A, Flags: []string{"-w"}})
	run(t, onRig("", program, "deferred")).WantFailure(t, "host-pointer", "the access was to the page at", "suspect: grid.cells holds")
}
