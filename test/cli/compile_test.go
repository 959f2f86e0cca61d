package cli

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ferry/internal/device/image"
	"ferry/test/harness"
)

func imagesOf(t *testing.T, program string) []string {
	t.Helper()
	embedded, err := image.Embedded(program)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, data := range embedded {
		parsed, err := image.Parse(data)
		if err != nil {
			t.Fatal(err)
		}
		names = append(names, parsed.String())
	}
	slices.Sort(names)
	return names
}

func TestCCBuildsAnImageForEachNamedGPU(t *testing.T) {
	// Below -O2, GPU code crashes clang 19 under the usual flags.
	for _, level := range []string{"-O0", "-O1", "-O2", "-O0 --device-runtime=llvm", "-O2 --device-runtime=llvm"} {
		t.Run(level, func(t *testing.T) {
			t.Parallel()
			program := filepath.Join(t.TempDir(), "heat")
			harness.Ferry(t, harness.Command{
				Argv: append([]string{"cc", "-g", "--offload-arch=SM_90,gfx90a", harness.Path("examples/heat/heat.c"), "-lm", "-o", program}, strings.Fields(level)...),
				Env:  []string{"CUDA_PATH=" + harness.CUDAPath()},
			}).WantSuccess(t)
			if got := imagesOf(t, program); !slices.Equal(got, []string{"gfx90a", "sm_90", "x86-64"}) {
				t.Errorf("images: %v", got)
			}
			code, err := os.ReadFile(program)
			if hasOwn := bytes.Contains(code, []byte("__ferry_device_environment")); err != nil || hasOwn == strings.Contains(level, "llvm") {
				t.Errorf("has Ferry's device runtime: %v, %v", hasOwn, err)
			}
			harness.Exec(t, harness.Command{Argv: []string{program, "32", "10"}, Env: []string{"FERRY_DEVICE=cpu"}}).
				WantOK(t).WantStdout(t, "on device 0")
		})
	}
}

func TestCCServesMakeAndItsResultRunsByItself(t *testing.T) {
	t.Parallel()
	source, err := os.ReadFile(whichRuntime)
	if err != nil {
		t.Fatal(err)
	}
	folder := filepath.Dir(harness.WriteFile(t, "app.c", string(source)))
	harness.Exec(t, harness.Command{
		Argv: []string{"make", "CC=ferry cc", "CFLAGS=-O2 -Wall -Werror -MD", "app.o", "app"},
		Env:  []string{"PATH=" + filepath.Dir(harness.Tree().Command()) + ":" + os.Getenv("PATH")},
		Dir:  folder,
	}).WantSuccess(t).WantStdout(t, "-c -o app.o")
	// A cluster's LLVM module puts LLVM's runtime on LD_LIBRARY_PATH.
	env := []string{"LD_LIBRARY_PATH=" + harness.FindLLVM(t, 19).Lib() + ":" + harness.FindLLVM(t, 22).Lib()}
	harness.Exec(t, harness.Command{Argv: []string{filepath.Join(folder, "app")}, Env: env}).WantOK(t)
}

func TestCXXUsesTheCompilerThatIsNamed(t *testing.T) {
	t.Parallel()
	program := filepath.Join(t.TempDir(), "app")
	harness.Exec(t, harness.Command{
		Argv: []string{harness.Tree().Command() + "-c++", "-x", "c++", whichRuntime, "-o", program},
		Env:  []string{"FERRY_CXX=clang++-22", "CPATH=" + harness.Tool("omp-22")},
	}).WantSuccess(t)
	harness.Exec(t, harness.Command{Argv: []string{program}}).WantOK(t)
	harness.Exec(t, harness.Command{Argv: []string{"readelf", "-p", ".comment", program}}).WantStdout(t, "clang version 22")
}

func TestCCAnswersTheQuestionsOfBuildTools(t *testing.T) {
	t.Parallel()
	ferry(t, "cc", "--version").WantSuccess(t).WantStdout(t, "clang version")
	ferry(t, "cc", "-v").WantSuccess(t).WantStderr(t, "clang version")
	ferry(t, "cc", "-dumpmachine").WantSuccess(t).WantStdout(t, "x86_64")
	result := harness.Ferry(t, harness.Command{Argv: []string{"cc", "-Werror", "-E", "-P", "-"}, Stdin: "_OPENMP\n"}).WantSuccess(t)
	if strings.TrimSpace(result.Stdout) != "202011" {
		t.Errorf("want the host's text alone: %s", result)
	}
}

func TestCCExplainsWhatIsMissing(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ setting, flag, want string }{
		{"PATH=/nowhere", "-c", "no clang 19 to 23 on PATH"},
		{"FERRY_CC=gcc", "-c", "FERRY_CC=gcc: it is not clang"},
		{"FERRY_CC=absent", "-c", "FERRY_CC=absent: executable file not found"},
		{"FERRY_CC=" + harness.Tree().Command() + "-cc", "-c", "that is ferry itself"},
		{"FERRY_CC=clang-22", "--offload-arch=gfx90a --device-runtime=llvm", "does not have LLVM's device runtime for AMD"},
		{"FERRY_CC=", "--device-runtime=gcc", "--device-runtime=gcc: choose ferry or llvm"},
		{"FERRY_OFFLOAD_ARCH=h100", "-c", `FERRY_OFFLOAD_ARCH=h100: "h100" is not a GPU architecture`},
		{"FERRY_CC=", "-static", "remove -static"},
	} {
		harness.Ferry(t, harness.Command{Argv: append([]string{"cc", whichRuntime}, strings.Fields(c.flag)...), Env: []string{c.setting}}).WantFailure(t, c.want)
	}
}

func TestCCKeepsTheOpenMPOptimizerFromMiscompilingForX86(t *testing.T) {
	t.Parallel()
	program := filepath.Join(t.TempDir(), "app")
	ferry(t, "cc", "-O2", "testdata/nested_reduction.c", "-o", program).WantSuccess(t)
	harness.Exec(t, harness.Command{Argv: []string{program}}).WantOK(t)
}

func TestCCLinksWhatAReductionOfComplexNumbersNeeds(t *testing.T) {
	t.Parallel()
	source := harness.WriteFile(t, "sum.c", `#include <omp.h>
#include <stdio.h>
int main(void) {
  double _Complex sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < 8; i++) sum += !omp_is_initial_device();
  puts(sum == 8 ? "ok" : "wrong");
}
`)
	harness.Ferry(t, harness.Command{Argv: []string{"cc", "--offload-arch=none", source, "-o", source + ".out"}}).WantSuccess(t)
	harness.Run(t, "cpu", harness.Command{Argv: []string{source + ".out"}}).WantOK(t)
}
