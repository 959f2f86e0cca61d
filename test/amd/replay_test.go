package amd

import (
	"testing"

	"ferry/test/harness"
)

func TestRecordedKernelsReplayOnTheGPUAndOnTheCPU(t *testing.T) {
	t.Parallel()
	program, folder := harness.Compile(t, harness.Build{Source: "../record/testdata/kernels.c", Ferry: true, Target: harness.GFX90A}), t.TempDir()
	harness.Ferry(t, onRig("", "record", "--device", "hsa", "-o", folder, "--", program, "deep", "list", "edges", "globals", "planted")).WantOK(t)
	harness.Ferry(t, onRig("trace", "replay", "--repeat", "1", folder)).WantSuccess(t).WantStdout(t, "8 launches, 0 with").WantStderr(t, kernelRan)
	harness.Ferry(t, onRig("", "replay", "--device", "cpu", folder)).WantFailure(t).WantStdout(t, "cells[700].speed[2] is 700,", "8 launches, 1 with")
}
