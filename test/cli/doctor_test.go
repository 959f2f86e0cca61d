package cli

import (
	"os"
	"strings"
	"testing"

	"ferry/test/harness"
)

func TestDoctorFindsImagesInAProgramsLibraries(t *testing.T) {
	t.Parallel()
	library := harness.Compile(t, harness.Build{Source: whichRuntime, Clang: 22, Shared: true, Flags: []string{"-Dmain=offload"}})
	source := harness.WriteFile(t, "caller.c", "int offload(void);\nint main(void) { return offload(); }\n")
	program := harness.Compile(t, harness.Build{Source: source, Target: harness.Host, Flags: []string{library}})
	ferry(t, "doctor", program).WantSuccess(t).WantStdout(t, "which_runtime-", "x86-64 image, runs on cpu", "No problems found.")
}

func TestDoctorSaysWhyAProgramCannotOffload(t *testing.T) {
	t.Parallel()
	code, err := os.ReadFile(harness.Compile(t, harness.Build{Source: whichRuntime}))
	if err != nil {
		t.Fatal(err)
	}
	// changed stands for a program from another machine, by renaming a library that it needs.
	changed := func(from, to string) string {
		return harness.WriteFile(t, "app", strings.ReplaceAll(string(code), from, to))
	}
	for program, want := range map[string]string{
		harness.Compile(t, harness.Build{Source: whichRuntime, Target: harness.SM90}): "is built for sm_90, which no device here runs; rebuild it",
		changed("libomptarget.so.19.1", "libomptarget.so.18.1"):                       "it needs libomptarget.so.18.1, and Ferry stands in for LLVM 19 to 23 only",
		changed("libomp.so.5", "libomp.so.9"):                                         "it needs libomp.so.9, which was not found",
		harness.WriteFile(t, "job.sh", "#!/bin/sh\n"):                                 "is not a compiled program or library",
		"true":     "hold no device image",
		"./absent": "no such file",
	} {
		result := harness.Ferry(t, harness.Command{Argv: []string{"doctor", program}, Env: []string{"CUDA_VISIBLE_DEVICES="}})
		result.WantFailure(t).WantStdout(t, "problem: ", want)
	}
}

func TestDoctorSaysWhatToInstall(t *testing.T) {
	harness.Ferry(t, harness.Command{Argv: []string{"doctor"}, Env: []string{"PATH=/nowhere"}}).
		WantSuccess(t).WantStdout(t, "advice: to compile C: no clang 19 to 23 on PATH", "apt install clang-19")
}
