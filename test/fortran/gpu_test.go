package fortran

import (
	"path/filepath"
	"testing"

	"ferry/test/harness"
)

func TestALinkForAGPUNamesWhatTheLibraryLacks(t *testing.T) {
	source := harness.WriteFile(t, "random.f90", "!$omp target map(from: x)\ncall random_number(x)\n!$omp end target\nend\n")
	for _, arch := range []harness.Target{harness.SM90, harness.GFX90A} {
		t.Run(string(arch), func(t *testing.T) {
			t.Parallel()
			argv := []string{"fortran", "--offload-arch=" + string(arch), source, "-o", filepath.Join(t.TempDir(), "random")}
			harness.Ferry(t, harness.Command{Argv: argv, Env: []string{"CUDA_PATH=" + harness.CUDAPath()}}).
				WantFailure(t, "a target region calls _FortranARandomNumber", "--offload-arch=none")
		})
	}
}

func TestAProgramThatUsesIEEEArithmeticBuildsForNVIDIA(t *testing.T) {
	t.Parallel()
	source := harness.WriteFile(t, "nan.f90", "use ieee_arithmetic\n!$omp target map(x)\nif (ieee_is_nan(x)) x = 0\n!$omp end target\nend\n")
	argv := []string{"fortran", "--offload-arch=sm_90", source, "-o", filepath.Join(t.TempDir(), "nan")}
	if result := harness.Ferry(t, harness.Command{Argv: argv, Env: []string{"CUDA_PATH=" + harness.CUDAPath()}}).WantSuccess(t); result.Stderr != "" {
		t.Errorf("want silence: %s", result)
	}
}
