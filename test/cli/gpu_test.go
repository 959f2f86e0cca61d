package cli

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"ferry/test/harness"
	"ferry/test/standin"
)

// ferryWithGPUs runs ferry over the stand-in driver.
func ferryWithGPUs(t *testing.T, driver standin.Driver, env []string, args ...string) harness.Result {
	t.Helper()
	return harness.Ferry(t, harness.Command{Argv: args, Env: append(driver.Env(t), env...)})
}

func TestCCBuildsForTheGPUsThatArePresent(t *testing.T) {
	t.Parallel()
	driver, args := standin.Driver{GPUs: []int{90, 80, 90}}, []string{"cc", "-###", "-c", whichRuntime}
	ferryWithGPUs(t, driver, []string{"CUDA_PATH=" + harness.CUDAPath()}, args...).
		WantSuccess(t).WantStderr(t, `"-target-cpu" "sm_80"`, `"-target-cpu" "sm_90"`)
	ferryWithGPUs(t, driver, []string{"FERRY_CC=clang-22"}, append(args, "--device-runtime=llvm")...).
		WantSuccess(t).WantStderr(t, "ferry: warning: not building for this machine's sm_80 GPU")
}

func TestCodeThatAPresentGPUCannotRunStillBuildsForTheCPU(t *testing.T) {
	t.Parallel()
	source := harness.WriteFile(t, "pid.c", "int getpid(void);\nint main(void) {\nint pid;\n#pragma omp target map(pid)\npid = getpid();\n}\n")
	program, object := filepath.Join(t.TempDir(), "pid"), filepath.Join(t.TempDir(), "pid.o")
	build := func(args ...string) harness.Result {
		return ferryWithGPUs(t, standin.Driver{GPUs: []int{90}}, []string{"CUDA_PATH=" + harness.CUDAPath()}, append([]string{"cc"}, args...)...)
	}
	build(source, "-o", program).WantSuccess(t).WantStderr(t, "getpid", "warning: not building for this machine's GPU")
	if got := imagesOf(t, program); !slices.Equal(got, []string{"x86-64"}) {
		t.Errorf("images: %v", got)
	}
	build(source, "--offload-arch=sm_90", "-o", program).WantFailure(t, "getpid")
	build("-c", source, "-o", object).WantSuccess(t)
	build(object, "-o", program).WantFailure(t, "getpid", "set FERRY_OFFLOAD_ARCH=none")
}

func TestDoctorSaysHowToUseAnIdleGPU(t *testing.T) {
	t.Parallel()
	driver := standin.Driver{GPUs: []int{80}}
	ferryWithGPUs(t, driver, nil, "doctor", harness.Compile(t, harness.Build{Source: whichRuntime})).
		WantSuccess(t).WantStdout(t, "advice: which_runtime", "has no image for this machine's sm_80; rebuild it with --offload-arch=sm_80")
	ferryWithGPUs(t, driver, nil, "doctor", harness.Compile(t, harness.Build{Source: whichRuntime, Target: harness.SM90})).
		WantFailure(t).WantStdout(t, "is built for sm_90, which no device here runs; rebuild it with --offload-arch=sm_80")
}

func TestDoctorReportsADriverThatFails(t *testing.T) {
	t.Parallel()
	ferryWithGPUs(t, standin.Driver{Fail: "cuDeviceGetCount"}, nil, "doctor").
		WantFailure(t).WantStdout(t, "problem: the cuda driver is installed but does not work")
}

func TestRanksTakeTheMachinesGPUsInTurn(t *testing.T) {
	t.Parallel()
	for local, want := range []string{"0", "1", "2", "0"} {
		ferryWithGPUs(t, standin.Driver{GPUs: []int{90, 90, 90}}, []string{fmt.Sprint("SLURM_LOCALID=", local)},
			"run", "--gpu-per-rank", "sh", "-c", `echo "[$CUDA_VISIBLE_DEVICES]"`).WantSuccess(t).WantStdout(t, "["+want+"]")
	}
}
