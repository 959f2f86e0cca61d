package amd

import (
	"fmt"
	"testing"

	"ferry/test/harness"
)

func TestBitcodeForAnotherGPURuns(t *testing.T) {
	for _, clang := range []int{19, 22} {
		t.Run(fmt.Sprint(clang), func(t *testing.T) {
			t.Parallel()
			program := harness.Compile(t, harness.Build{
				Source: "testdata/teams_reduction.c", Ferry: true, Clang: clang, Flags: []string{"-fopenmp-target-jit", "--offload-arch=gfx906", "-mcode-object-version=5"},
			})
			command := onRig("trace", program)
			command.Env = append(command.Env, "FERRY_JIT_CACHE="+t.TempDir())
			harness.Run(t, "hsa", command).WantOK(t).WantStderr(t, kernelRan)
		})
	}
}
