// Package openacc builds OpenACC programs with `ferry cc -fopenacc`, and runs them on each device.
package openacc

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ferry/test/harness"
	"ferry/test/standin"
)

// compiler is `ferry cc` or `ferry c++`, as the first argument's extension says, for the devices under test.
func compiler(folder string, env []string, args ...string) harness.Command {
	driver, archs := "cc", "none"
	if filepath.Ext(args[0]) == ".cpp" {
		driver = "c++"
	}
	for _, device := range harness.Devices() {
		if target := harness.TargetOf(device); target != harness.X86 {
			archs += "," + string(target)
		}
	}
	env = append([]string{"FERRY_OFFLOAD_ARCH=" + archs, "CUDA_PATH=" + harness.CUDAPath()}, env...)
	return harness.Command{Argv: append([]string{driver}, args...), Dir: folder, Env: env}
}

func needCompiler(t *testing.T) {
	t.Helper()
	if os.Getenv("FERRY_TEST_BUNDLE") != "" {
		t.Skip("the bundle has no compiler")
	}
}

func compile(t *testing.T, folder string, env []string, args ...string) harness.Result {
	t.Helper()
	needCompiler(t)
	return harness.Ferry(t, compiler(folder, env, args...))
}

// buildArguments takes the names of files with spaces between them.
func buildArguments(sources, program string) []string {
	return append(strings.Fields(sources), "-fopenacc", "-O2", "-g", "-lm", "-o", program)
}

func build(t *testing.T, sources string, env ...string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "program")
	compile(t, "testdata", env, buildArguments(sources, program)...).WantSuccess(t)
	return program
}

// withTwoCores lets a program see loops shared out even on a machine with one core.
var withTwoCores = []string{"OMP_NUM_THREADS=2", "KMP_TEAMS_THREAD_LIMIT=64", "OMP_TARGET_OFFLOAD=mandatory"}

func runEverywhere(t *testing.T, program string) {
	t.Helper()
	for _, device := range harness.Devices() {
		harness.Run(t, device, harness.Command{Argv: []string{program}, Env: withTwoCores}).WantOK(t)
	}
}

// runOnStandIn runs a program on the cuda back end, over a driver that does each piece of work as late as it may.
func runOnStandIn(t *testing.T, program string) {
	t.Helper()
	command := harness.Command{Argv: []string{standin.Disguise(t, program, 90)}, Env: withTwoCores}
	standin.Driver{GPUs: []int{90}}.Run(t, command).WantOK(t)
}

func TestAsyncDirectivesDoNotWait(t *testing.T) {
	t.Parallel()
	runOnStandIn(t, build(t, "overlap.c", "FERRY_OFFLOAD_ARCH=none"))
	runOnStandIn(t, build(t, "pipeline.c", "FERRY_OFFLOAD_ARCH=none"))
}

func TestSettingsChooseTheDevice(t *testing.T) {
	t.Parallel()
	program := build(t, "devices.c")
	run := func(env ...string) harness.Result {
		return harness.Run(t, "cpu,cpu", harness.Command{Argv: []string{program}, Env: env})
	}
	run().WantOK(t).WantStdout(t, "type 16, device 0 of 2")
	run("ACC_DEVICE_TYPE= Multicore", "ACC_DEVICE_NUM=1").WantOK(t).WantStdout(t, "type 16, device 1 of 2")
	run("ACC_DEVICE_TYPE=HOST").WantSuccess(t).WantStdout(t, "type 2, device 0 of 1")
	run("ACC_DEVICE_TYPE=nvidia").WantFailure(t, "ACC_DEVICE_TYPE", "nvidia")
	run("ACC_DEVICE_TYPE=quantum").WantFailure(t, "ACC_DEVICE_TYPE", "quantum")
	run("ACC_DEVICE_NUM=2").WantFailure(t, "ACC_DEVICE_NUM", "2")
}

func TestAbsentDataIsReportedAtItsDirective(t *testing.T) {
	t.Parallel()
	harness.Run(t, "cpu", harness.Command{Argv: []string{build(t, "absent.c")}}).WantFailure(t, "not-present", "field[0:50]", "absent.c:3")
}

// project writes files into a folder whose name has a space and an accent.
func project(t *testing.T, files map[string]string) string {
	t.Helper()
	folder := filepath.Join(t.TempDir(), "mon café")
	if err := os.Mkdir(folder, 0o755); err != nil {
		t.Fatal(err)
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

var twoFiles = map[string]string{
	"scale.h": "#define SIZE 8\n#define ALL(a) a[0:SIZE]\n#pragma acc routine seq\nint scale(int);\n",
	"scale.c": "#include \"scale.h\"\nint scale(int x) { return 3 * x; }\n",
	"main.c": "\ufeff" + strings.ReplaceAll(`#include <openacc.h>
#include <stdio.h>
#include "scale.h"
int main(void) {
  int a[SIZE];
  #pragma acc parallel loop /* every element */ \
      copyout(ALL(a)) // comes back
  for (int i = 0; i < SIZE; i++) a[i] = scale(i) * acc_on_device(acc_device_not_host);
  puts(a[7] == 21 && _OPENACC == 201811 ? "ok" : "wrong");
}
`, "\n", "\r\n"),
	"flags": "-fopenacc\r\n\"-DUNUSED=a b\" -fopenacc-report\r\n",
	"CMakeLists.txt": `cmake_minimum_required(VERSION 3.18)
project(solver C)
find_package(OpenACC REQUIRED)
add_executable(solver main.c scale.c)
target_link_libraries(solver OpenACC::OpenACC_C)
`,
}

func TestSeparateCompilation(t *testing.T) {
	t.Parallel()
	folder := project(t, twoFiles)
	compile(t, folder, nil, "main.c", "@flags", "-c", "-MD", "-Wall", "-Wextra", "-pedantic", "-Werror").
		WantSuccess(t).WantStderr(t, "main.c:8:3: remark: loop runs in parallel across gangs")
	compile(t, folder, nil, "scale.c", "-fopenacc", "-c").WantSuccess(t)
	compile(t, folder, nil, "main.o", "scale.o", "-fopenacc", "-o", "solver").WantSuccess(t)
	runEverywhere(t, filepath.Join(folder, "solver"))
	if rule, err := os.ReadFile(filepath.Join(folder, "main.d")); !strings.HasPrefix(string(rule), "main.o: main.c") || !strings.Contains(string(rule), "scale.h") {
		t.Errorf("the dependency file is %q, %v", rule, err)
	}
}

func TestAClassWithADestructorIsNoWarning(t *testing.T) {
	t.Parallel()
	folder := project(t, map[string]string{"field.cpp": `struct Field { float *cells; ~Field() { delete[] cells; } };
void clear(Field &field) {
#pragma acc serial present(field)
  field.cells[0] = 0;
}
`})
	compile(t, folder, nil, "field.cpp", "-fopenacc", "-c", "-Wall", "-Werror").WantSuccess(t)
}

func TestCMakeFindsOpenACC(t *testing.T) {
	t.Parallel()
	needCompiler(t)
	folder := project(t, twoFiles)
	env, toolchain := []string{"FERRY_OFFLOAD_ARCH=none"}, filepath.Join(harness.Tree().Lib(), "cmake", "Ferry", "toolchain.cmake")
	for _, argv := range [][]string{{"cmake", "-B", "build", "--toolchain", toolchain}, {"cmake", "--build", "build"}} {
		harness.Exec(t, harness.Command{Argv: argv, Dir: folder, Env: env}).WantSuccess(t)
	}
	harness.Run(t, "cpu", harness.Command{Argv: []string{filepath.Join(folder, "build", "solver")}}).WantOK(t)
}

func TestErrorsPointToTheUsersLines(t *testing.T) {
	t.Parallel()
	folder := project(t, map[string]string{
		"clause.c": "#define N 4\nvoid f(int *a) {\n  #pragma acc data copy(a[0:N]) \\\n     gang\n  ;\n}\n",
		"code.c":   "void f(int *a) {\n#pragma acc serial \\\n copy(a[0:1])\n  a[0] = missing;\n#pragma acc update self(a[0:absent])\n}\n",
	})
	compile(t, folder, nil, "clause.c", "-fopenacc", "-c").WantFailure(t, "clause.c:4:6: error: 'gang' is not a clause of 'data'")
	compile(t, folder, nil, "code.c", "-fopenacc", "-c").WantFailure(t, "code.c:4:10: error: use of undeclared identifier 'missing'", "code.c:5:")
}

func TestCheckFindsAShortAllocation(t *testing.T) {
	t.Parallel()
	command := harness.Command{Argv: []string{"check", "--", build(t, "short_allocation.c")}}
	harness.Ferry(t, command).WantFailure(t, "out-of-bounds", "short_allocation.c:6", "short_allocation.c:7")
}

func TestClaccsOptionsMakeAsyncDirectivesWait(t *testing.T) {
	t.Parallel()
	program := filepath.Join(t.TempDir(), "program")
	args := append(buildArguments("synchronous.c", program), "-Wall", "-Wextra", "-Werror",
		"-fopenacc-fake-async-wait", "-fopenacc-implicit-worker=vector", "-Wno-openacc-and-cxx")
	compile(t, "testdata", []string{"FERRY_OFFLOAD_ARCH=none"}, args...).WantSuccess(t)
	runOnStandIn(t, program)
}

func TestAWorkerRoutineInAFullGangIsNoWarning(t *testing.T) {
	t.Parallel()
	program := build(t, "hidden_worker_routine.cpp")
	for _, device := range harness.CPUDevices {
		if result := harness.Run(t, device, harness.Command{Argv: []string{program}}).WantOK(t); result.Stderr != "" {
			t.Errorf("want no message: %s", result)
		}
	}
}
