package openacc

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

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

// buildPortably compiles a program, or packs it into the GPU bundle, or finds it there.
func buildPortably(t *testing.T, sources string) string {
	t.Helper()
	files := strings.Fields(sources)
	name := filepath.Join("compiled", "openacc-"+filepath.Base(files[0]))
	if bundle := os.Getenv("FERRY_TEST_BUNDLE"); bundle != "" {
		return filepath.Join(bundle, name)
	}
	bundle := os.Getenv("FERRY_TEST_PACK")
	if bundle == "" {
		return build(t, sources)
	}
	c := compiler("testdata", nil, buildArguments(sources, filepath.Join(bundle, name))...)
	command := exec.Command(harness.Tree().Command(), c.Argv...) // The harness runs nothing while it packs.
	command.Dir, command.Env = c.Dir, append(harness.Environ(), c.Env...)
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", command, err, output)
	}
	return filepath.Join(bundle, name)
}

func TestPrograms(t *testing.T) {
	for _, sources := range withCases(t, programs...) {
		t.Run(sources, func(t *testing.T) {
			t.Parallel()
			program := buildPortably(t, sources)
			runEverywhere(t, program)
			if os.Getenv("FERRY_TEST_DEVICES") == "" {
				runOnStandIn(t, program)
			}
		})
	}
}

func TestClang22(t *testing.T) {
	needCompiler(t)
	env := append(harness.FindLLVM(t, 22).Env(t), "FERRY_CC=clang-22", "FERRY_CXX=clang++-22", "FERRY_OFFLOAD_ARCH=none")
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
