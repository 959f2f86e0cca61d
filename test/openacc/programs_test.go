package openacc

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"ferry/test/harness"
)

// programs print "ok" on every device. Each is a list of files in testdata.
var programs = []string{
	"deep_copy_cholesky.cpp", "queues_and_scalars.c", "loops.c", "data.c", "queues.c", "routines.c", "classes.cpp",
	"types.c", "objects.cpp", "gang_routines.cpp gang_library.cpp", "bounds.c", "constants.cpp",
}

// withCases adds the small programs of testdata/cases, each of which holds one behaviour.
func withCases(t *testing.T, sources ...string) []string {
	t.Helper()
	cases, err := os.ReadDir("testdata/cases")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range cases {
		sources = append(sources, "cases/"+file.Name())
	}
	return sources
}

// variants are the ways to compile for the devices under test.
func variants() []harness.Variant {
	if slices.ContainsFunc(harness.Devices(), func(device string) bool { return harness.TargetOf(device) != harness.X86 }) {
		return harness.DeviceRuntimeVariants()
	}
	return []harness.Variant{{Clang: harness.X86.Clangs()[0]}}
}

// buildPortably compiles a program, or packs it into the GPU bundle, or finds it there.
func buildPortably(t *testing.T, sources string, v harness.Variant) string {
	t.Helper()
	name := filepath.Join("compiled", "openacc-"+filepath.Base(strings.Fields(sources)[0])+"-"+v.String())
	if bundle := os.Getenv("FERRY_TEST_BUNDLE"); bundle != "" {
		return filepath.Join(bundle, name)
	}
	program := filepath.Join(t.TempDir(), "program")
	if bundle := os.Getenv("FERRY_TEST_PACK"); bundle != "" {
		program = filepath.Join(bundle, name)
	}
	llvm := harness.FindLLVM(t, v.Clang)
	env := append(llvm.Env(t), "FERRY_CC="+llvm.Tool("clang"), "FERRY_CXX="+llvm.Tool("clang++"))
	c := compiler("testdata", env, append(buildArguments(sources, program), v.Flags...)...)
	c.Argv, c.Timeout = append([]string{harness.Tree().Command()}, c.Argv...), 5*time.Minute
	harness.ExecTool(t, c).WantSuccess(t)
	return program
}

func TestPrograms(t *testing.T) {
	for _, sources := range withCases(t, programs...) {
		for _, v := range variants() {
			t.Run(sources+"/"+v.String(), func(t *testing.T) {
				t.Parallel()
				program := buildPortably(t, sources, v)
				runEverywhere(t, program)
				if os.Getenv("FERRY_TEST_DEVICES") == "" {
					runOnStandIn(t, program)
				}
			})
		}
	}
}

func TestClang22(t *testing.T) { testWithClang(t, 22) }
func TestClang23(t *testing.T) { testWithClang(t, 23) }

func testWithClang(t *testing.T, version int) {
	t.Helper()
	needCompiler(t)
	llvm := harness.FindLLVM(t, version)
	env := append(llvm.Env(t), "FERRY_CC="+llvm.Tool("clang"), "FERRY_CXX="+llvm.Tool("clang++"), "FERRY_OFFLOAD_ARCH=none")
	for _, sources := range withCases(t, "data.c", "classes.cpp", "types.c", "objects.cpp", "gang_routines.cpp gang_library.cpp", "bounds.c", "constants.cpp") {
		t.Run(sources, func(t *testing.T) {
			t.Parallel()
			program := build(t, sources, env...)
			for _, device := range harness.CPUDevices {
				harness.Run(t, device, harness.Command{Argv: []string{program}, Env: withTwoCores}).WantOK(t)
			}
		})
	}
}
