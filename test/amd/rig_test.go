// Package amd runs gfx90a programs on AMD's HSA runtime, over the emulated GPUs of test/amdrig.
package amd

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"ferry/test/harness"
)

func TestMain(m *testing.M) {
	if output, err := exec.Command("make", "-C", harness.Root(), "amdrig").CombinedOutput(); err != nil {
		fmt.Fprintf(os.Stderr, "building the rig: %v\n%s", err, output)
		os.Exit(1)
	}
	os.Exit(m.Run())
}

// onRig returns a command that finds the rig, with the given options, in place of AMD's driver.
func onRig(options string, argv ...string) harness.Command {
	return harness.Command{Argv: argv, Env: []string{
		"LD_LIBRARY_PATH=" + harness.Path("build/amdrig"),
		"AMDRIG=" + options,
		"OMP_TARGET_OFFLOAD=mandatory",
		"HSA_DISABLE_FRAGMENT_ALLOCATOR=1", // so that the rig sees each allocation by itself
	}}
}

func compile(t *testing.T, name string, flags ...string) string {
	t.Helper()
	return harness.Compile(t, harness.Build{Source: filepath.Join("testdata", name+".c"), Target: harness.GFX90A, Flags: flags})
}

var programs = []string{
	"saxpy", "teams_reduction", "batched_reduction", "deep_copy", "declare_target", "nowait_chain",
	"team_memory", "private_stack", "large_copies", "many_threads",
}

// The rig would prove little if only Ferry ran on it.
func TestLLVMsRuntimeIsRightOnTheRig(t *testing.T) {
	for _, name := range programs {
		t.Run(name, func(t *testing.T) {
			if name == "private_stack" {
				t.Skip("LLVM asks the HSA runtime whether a kernel's stack is dynamic, and 5.2 always says no")
			}
			t.Parallel()
			harness.Exec(t, onRig("trace", compile(t, name))).WantOK(t).WantStderr(t, kernelRan)
		})
	}
}

// AMD's runtime can lose a wake-up of its own while it destroys a queue (see Wait in the rig's
// driver). That is why Ferry destroys none.
func TestRuntimeCanHangWhileDestroyingQueues(t *testing.T) {
	t.Parallel()
	program := harness.Compile(t, harness.Build{
		Source: "testdata/destroy_queues.c", Target: harness.Host, Flags: []string{"-lhsa-runtime64"},
	})
	harness.Exec(t, onRig("", program)).WantOK(t)
	if result := harness.Exec(t, onRig("teardown-race", program)); result.Signal != syscall.SIGALRM {
		t.Errorf("want a hang, which the program's alarm ends: %s", result)
	}
}
