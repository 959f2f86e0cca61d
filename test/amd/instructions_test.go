package amd

import (
	"testing"

	"ferry/test/harness"
)

// These run on LLVM's runtime, so that a failure is the emulator's and not Ferry's.
func TestEmulatorComputesAsTheHostDoes(t *testing.T) {
	for _, name := range []string{"arithmetic", "atomics"} {
		for _, level := range []string{"-O0", "-O2"} {
			t.Run(name+level, func(t *testing.T) {
				t.Parallel()
				program := compile(t, name, level, "-Wl,--opt-level=O2", "-ffp-contract=off", "-lm")
				harness.Exec(t, onRig("trace", program)).WantOK(t).WantStderr(t, kernelRan)
			})
		}
	}
}
