package amd

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	fortran "ferry/test/fortran/programs"
	"ferry/test/harness"
	"ferry/test/kernels"
)

const kernelRan = "amdrig: kernel on GPU 0"

func run(t *testing.T, c harness.Command, env ...string) harness.Result {
	t.Helper()
	c.Env = append(c.Env, env...)
	return harness.Run(t, "hsa", c)
}

func TestPrograms(t *testing.T) {
	for _, name := range programs {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			program := compile(t, name)
			run(t, onRig("trace", program)).WantOK(t).WantStderr(t, kernelRan)
			run(t, onRig("delay=1ms,lose-wakeups=1", program)).WantOK(t)
			run(t, onRig("", program), "HSA_ENABLE_SDMA=0").WantOK(t) // copies become the runtime's kernels
		})
	}
}

func TestOpenACCLoop(t *testing.T) {
	t.Parallel()
	program := filepath.Join(t.TempDir(), "loop")
	harness.Ferry(t, harness.Command{
		Argv: []string{"cc", "-O2", "-fopenacc", "--offload-arch=gfx90a", "testdata/openacc_loop.c", "-o", program},
	}).WantSuccess(t)
	run(t, onRig("trace", program)).WantOK(t).WantStderr(t, kernelRan)
}

func TestAQueueFollowsItsHIPStream(t *testing.T) {
	t.Parallel()
	hip := harness.Compile(t, harness.Build{Source: "testdata/hip.c", Target: harness.Host, Shared: true, Flags: []string{"-Wl,-soname,libamdhip64.so.6"}})
	program := harness.Compile(t, harness.Build{Source: "testdata/hip_stream.c", Ferry: true, Target: harness.GFX90A, Flags: []string{"-fopenacc", hip}})
	c := onRig("", program)
	c.Env = append(c.Env, "LD_PRELOAD="+hip)
	run(t, c).WantOK(t)
}

func TestSelfTestRunsTheConformanceSuite(t *testing.T) {
	t.Parallel()
	harness.Ferry(t, onRig("delay=200us,lose-wakeups=0.5", "doctor", "--self-test")).WantSuccess(t).
		WantStdout(t, "Self-test of hsa device 0: Emulated gfx90a", " passed, 0 failed, 0 skipped")
}

func TestSelfTestFailsOnABadDevice(t *testing.T) {
	t.Parallel()
	harness.Ferry(t, onRig("fail-copy=9", "doctor", "--self-test")).WantFailure(t).WantStdout(t, "FAIL", "a copy failed")
}

// FERRY_TEST_REPEAT sets the number of runs.
func TestSixteenThreadsOutlastLostWakeupsAndDelays(t *testing.T) {
	t.Parallel()
	runs, err := strconv.Atoi(cmp.Or(os.Getenv("FERRY_TEST_REPEAT"), "10"))
	if err != nil {
		t.Fatal(err)
	}
	program, lost := compile(t, "many_threads"), 0
	for range runs {
		result := run(t, onRig("trace,delay=1ms,lose-wakeups=0.5", program)).WantOK(t).WantStderr(t, kernelRan, "lost a wake-up")
		lost += strings.Count(result.Stderr, "lost a wake-up")
	}
	t.Logf("%d runs were right, with %d wake-ups lost", runs, lost)
}

func TestVisibleDevices(t *testing.T) {
	t.Parallel()
	program := compile(t, "two_gpus")
	run(t, onRig("gpus=3,trace", program)).WantOK(t).WantStdout(t, "3 devices").WantStderr(t, kernelRan, "kernel on GPU 2")
	result := run(t, onRig("gpus=3,trace", program), "ROCR_VISIBLE_DEVICES=2,1").WantOK(t).WantStdout(t, "2 devices")
	if strings.Contains(result.WantStderr(t, "kernel on GPU 1", "kernel on GPU 2").Stderr, kernelRan) {
		t.Errorf("a hidden GPU ran a kernel: %s", result)
	}
	run(t, onRig("", program), "ROCR_VISIBLE_DEVICES=").WantFailure(t, "ROCR_VISIBLE_DEVICES")
}

func TestImageMustAgreeOnXNACK(t *testing.T) {
	t.Parallel()
	program := compile(t, "saxpy", "--no-offload-arch=gfx90a", "--offload-arch=gfx90a:xnack+")
	run(t, onRig("xnack,trace", program)).WantOK(t).WantStderr(t, kernelRan)
	run(t, onRig("", program)).WantFailure(t, "gfx90a:xnack+", "gfx90a:sramecc+:xnack-")
}

func TestInteropQueueWaitsForForeignPackets(t *testing.T) {
	t.Parallel()
	run(t, onRig("", compile(t, "interop", "-lhsa-runtime64"))).WantOK(t)
}

func TestDeviceRuntime(t *testing.T) {
	kernels.Test(t, harness.GFX90A, func(t *testing.T, c harness.Command) harness.Result {
		t.Helper()
		return run(t, onRig("trace", c.Argv...), c.Env...).WantStderr(t, kernelRan)
	})
}

func TestFortranPrograms(t *testing.T) {
	fortran.Test(t, harness.GFX90A, []string{"-O2"}, func(t *testing.T, c harness.Command) harness.Result {
		t.Helper()
		return run(t, onRig("trace", c.Argv...), c.Env...).WantStderr(t, kernelRan)
	})
}

func TestWhatClang23Adds(t *testing.T) {
	for source, flags := range map[string][]string{
		"team_memory_of_a_size_that_is_asked_for.c": {"-fopenmp-version=61"},
		"mapped_object_has_virtual_functions.cpp":   {"-Wno-openmp-mapping", "-fno-rtti"},
	} {
		t.Run(source, func(t *testing.T) {
			t.Parallel()
			program := harness.Compile(t, harness.Build{Source: harness.Path("test/programs/" + source), Target: harness.GFX90A, Clang: 23, Ferry: true, Flags: flags})
			run(t, onRig("trace", program)).WantOK(t).WantStderr(t, kernelRan)
		})
	}
}

// Clang refuses such arrays for NVIDIA.
func TestArraysOfVariableLength(t *testing.T) {
	for _, clang := range harness.X86.Clangs() {
		program := harness.Compile(t, harness.Build{Source: "testdata/variable_length.c", Target: harness.GFX90A, Clang: clang, Ferry: true, Flags: []string{"-O0"}})
		run(t, onRig("trace", program)).WantOK(t).WantStderr(t, kernelRan)
	}
}
