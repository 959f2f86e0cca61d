package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ferry/test/harness"
)

// relabelled stands for a program from another LLVM: one from clang 23 in which a text is replaced.
func relabelled(t *testing.T, from, to string) string {
	t.Helper()
	code, err := os.ReadFile(harness.Compile(t, harness.Build{Source: whichRuntime, Clang: 23}))
	if err != nil || !strings.Contains(string(code), from) {
		t.Fatalf("the program lacks %q: %v", from, err)
	}
	return harness.WriteFile(t, "app", strings.ReplaceAll(string(code), from, to))
}

func wantDoctorToRefuse(t *testing.T, program, want string) {
	t.Helper()
	if result := ferry(t, "doctor", program).WantFailure(t).WantStdout(t, want); strings.Contains(result.Stdout, "runs on") {
		t.Errorf("doctor says that it runs: %s", result)
	}
}

func TestAnUnknownLLVMIsNamedByItsRuntime(t *testing.T) {
	t.Parallel()
	for _, version := range []string{"18", "24"} {
		name, want := "libomptarget.so."+version+".1", "built by LLVM "+version
		program := relabelled(t, "libomptarget.so.23.1", name)
		wantDoctorToRefuse(t, program, want)
		ferry(t, "run", program).WantFailure(t, want, name, "19 to 23")

		// Behind a script, and where that LLVM's runtime is installed, it gets as far as Ferry's.
		versions := harness.WriteFile(t, "runtime.map", "VERS1.0 { global: *; };")
		runtime := filepath.Join(t.TempDir(), name)
		harness.Exec(t, harness.Command{Argv: []string{"gcc", "-shared", "-x", "c", os.DevNull, "-Wl,--version-script=" + versions, "-o", runtime}}).WantSuccess(t)
		harness.Run(t, "", harness.Command{
			Argv: []string{"sh", "-c", program}, Env: []string{"LD_LIBRARY_PATH=" + filepath.Dir(runtime), "OMP_TARGET_OFFLOAD=mandatory"},
		}).WantFailure(t, "ferry: error", want, name)
	}
}

func TestAnUnknownLLVMIsNamedThoughItLinkedToFerry(t *testing.T) {
	t.Parallel()
	for _, version := range []string{"18", "24"} {
		program, want := relabelled(t, "clang version 23.", "clang version "+version+"."), "built by LLVM "+version
		wantDoctorToRefuse(t, program, want)
		harness.Run(t, "", harness.Command{Argv: []string{program}, Env: []string{"OMP_TARGET_OFFLOAD=mandatory"}}).WantFailure(t, "ferry: error", want)
		harness.Run(t, "", harness.Command{Argv: []string{program}}).WantStderr(t, "ferry: warning", "run on the host", want)
	}
}

func TestDoctorKnowsLLVM23(t *testing.T) {
	t.Parallel()
	ferry(t, "doctor", harness.Compile(t, harness.Build{Source: whichRuntime, Clang: 23})).
		WantSuccess(t).WantStdout(t, "built by LLVM 23\n", "x86-64 image, runs on cpu")
}

func TestTheSelfTestPassesWithClang23(t *testing.T) {
	t.Parallel()
	harness.Ferry(t, harness.Command{
		Argv: []string{"doctor", "--self-test"}, Env: []string{"FERRY_CC=" + harness.FindLLVM(t, 23).Tool("clang"), "CUDA_VISIBLE_DEVICES="},
	}).WantSuccess(t).WantStdout(t, "version 23, builds for x86-64", " passed, 0 failed")
}

func TestClang23IsToldWhichToolsItLacks(t *testing.T) {
	t.Parallel()
	bin := filepath.Join(t.TempDir(), "bin")
	if err := os.Mkdir(bin, 0o755); err != nil {
		t.Fatal(err)
	}
	install := func(name string) {
		if err := os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\n"), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	compile := func(arch string) harness.Result {
		return harness.Ferry(t, harness.Command{
			Argv: []string{"cc", "--offload-arch=" + arch, "-c", whichRuntime},
			Env:  []string{"FERRY_CC=clang-23", "PATH=" + bin, "CUDA_PATH=" + harness.CUDAPath()},
		})
	}
	install("clang-23")
	compile("none").WantFailure(t, "has no clang-linker-wrapper", "clang-tools-23")
	install("clang-linker-wrapper")
	compile("none").WantFailure(t, "has no llvm-offload-binary", "llvm-23")
	compile("sm_90").WantFailure(t, "has no clang-nvlink-wrapper", "clang-tools-23")
	compile("gfx90a").WantFailure(t, "has no ld.lld", "lld-23")
}

// That is how Fortran, which has only flang 22, links with clang 23's code.
func TestOneProgramHasKernelsOfSeveralConventions(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	source := harness.WriteFile(t, "part.c", `
#include <omp.h>
#include <stdio.h>
int PART(int step) {
  int values[6] = {0}, sum = 0;
#pragma omp target data map(to : values)
  {
    for (int i = 0; i < 6; i++) values[i] = i;
#pragma omp target update to(values[1 : 3 : 2])
#pragma omp target teams distribute parallel for reduction(+ : sum)
    for (int i = 0; i < 6; i++) sum += step * values[i] + omp_is_initial_device();
  }
  return sum;
}
#if __clang_major__ == 23
int part22(int);
int main(void) { printf("%d %d\n", part22(2), part23(3)); }
#endif
`)
	compile := func(version string, clang harness.LLVM, args ...string) {
		harness.Ferry(t, harness.Command{
			Argv: append([]string{"cc", "--offload-arch=none", "-DPART=part" + version, source}, args...), Dir: folder,
			Env: append(clang.Env(t), "FERRY_CC="+clang.Tool("clang")),
		}).WantSuccess(t)
	}
	compile("22", harness.FindLLVM(t, 22), "-c", "-o", "22.o")
	compile("23", harness.FindLLVM(t, 23), "22.o", "-o", "app")
	for _, device := range harness.CPUDevices {
		harness.Run(t, device, harness.Command{Argv: []string{filepath.Join(folder, "app")}}).WantSuccess(t).WantStdout(t, "18 27\n").
			WantStderr(t, "warning: unsupported: objects from clang 22 and 23 are linked together")
	}
	recording := filepath.Join(folder, "recording")
	ferry(t, "record", "--device", "cpu", "-o", recording, filepath.Join(folder, "app")).WantSuccess(t)
	ferry(t, "replay", recording).WantSuccess(t).WantStdout(t, "2 launches, 0 with a different result")
}

func TestClang23sVirtualCallsAreCheckedAndReplayed(t *testing.T) {
	t.Parallel()
	program := harness.Compile(t, harness.Build{
		Source: harness.Path("test/programs/mapped_object_has_virtual_functions.cpp"), Clang: 23, Ferry: true, Flags: []string{"-w"},
	})
	ferry(t, "check", program).WantOK(t).WantStderr(t, "0 errors")
	recording := filepath.Join(t.TempDir(), "recording")
	ferry(t, "record", "--device", "isolated", "-o", recording, program).WantOK(t)
	ferry(t, "replay", recording).WantSuccess(t).WantStdout(t, "result:   the same")
}
