package toolchain

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ferry/internal/host/installation"
)

func touch(t *testing.T, paths ...string) {
	t.Helper()
	for _, path := range paths {
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, nil, 0o755); err != nil {
			t.Fatal(err)
		}
	}
}

// prepare calls Prepare on a machine with the given GPUs, a CUDA toolkit, and a clang 19 with the given files.
func prepare(t *testing.T, gpus []string, args string, files ...string) (Command, error) {
	t.Helper()
	root := t.TempDir()
	tree := installation.Tree(filepath.Join(root, "ferry"))
	for _, llvm := range installation.LLVMVersions {
		touch(t, tree.Front(llvm))
	}
	for _, name := range append(files, "lib/libomp.so", "bin/clang-linker-wrapper", "bin/ld.lld", "cuda/bin/ptxas") {
		touch(t, filepath.Join(root, name))
	}
	t.Setenv("CUDA_PATH", filepath.Join(root, "cuda"))
	compiler := Compiler{Language: C, Path: "clang", Version: 19, Prefix: root}
	return Prepare(tree, compiler, strings.Fields(args), func() []string { return gpus })
}

const deviceRuntime = "lib/libomptarget.devicertl.a"

func TestWhichGPUsAreBuiltFor(t *testing.T) {
	for _, c := range []struct{ name, setting, args, want string }{
		{"those present, once each", "", "a.c", "--offload-arch=sm_80,sm_90"},
		{"only those named", "", "a.c --offload-arch sm_70", "--offload-arch=sm_70"},
		{"those present and one more", "", "a.c --offload-arch=native --offload-arch=sm_70", "--offload-arch=sm_70,sm_80,sm_90"},
		{"those of the setting", " SM_75\r", "a.c", "--offload-arch=sm_75"},
		{"the option before the setting", "sm_75", "a.c --offload-arch=gfx90a:xnack+", "--offload-arch=gfx90a:xnack+"},
		{"none", "none", "a.c", ""},
		{"none when preprocessing", "", "-E a.c", ""},
		{"the user's own targets", "", "a.c -fopenmp-targets=nvptx64 -Xopenmp-target --offload-arch=sm_60", "--offload-arch=sm_60"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Setenv("FERRY_OFFLOAD_ARCH", c.setting)
			command, err := prepare(t, []string{"sm_90", "sm_80", "sm_90"}, c.args, deviceRuntime)
			archs := slices.DeleteFunc(command.Args, func(arg string) bool { return !strings.HasPrefix(arg, "--offload-arch") })
			if err != nil || strings.Join(archs, " ") != c.want {
				t.Errorf("got %q, %v; want %q", archs, err, c.want)
			}
		})
	}
}

func TestAPresentGPUThatCannotBeBuiltForIsOnlyAWarning(t *testing.T) {
	command, err := prepare(t, []string{"sm_90"}, "a.c --device-runtime=llvm")
	if err != nil || !slices.Contains(command.Args, "-fopenmp-targets="+HostTriple) {
		t.Fatalf("got %q, %v", command.Args, err)
	}
	if len(command.Warnings) != 1 || !strings.Contains(command.Warnings[0], "sm_90") {
		t.Errorf("warnings: %q", command.Warnings)
	}
}

func TestFerrysDeviceRuntimeIsLinkedWhereverAGPUsCodeMayBe(t *testing.T) {
	for args, want := range map[string]bool{
		"a.c": false, "a.c --offload-arch=sm_90": true, "a.c --offload-arch=sm_90 --device-runtime=LLVM": false,
		"a.o": true, "main.c libsolver.a": true, "-c a.c -o a.o": false, "a.c -fopenmp-targets=amdgcn-amd-amdhsa": true,
	} {
		if command, err := prepare(t, nil, args, deviceRuntime); err != nil || (command.GPUs != nil) != want {
			t.Errorf("%s: got %+v, %v", args, command.GPUs, err)
		}
	}
}

func TestNativeNeedsAGPU(t *testing.T) {
	if _, err := prepare(t, nil, "a.c --offload-arch=native", deviceRuntime); err == nil || !strings.Contains(err.Error(), "it has none") {
		t.Errorf("err = %v", err)
	}
}

func TestAnOptionsValueIsNotReadAsAnOption(t *testing.T) {
	a := parseArguments([]string{"-o", "-E", "-Xlinker", "-O1", "-MT", "-static", "-I", "include"})
	if a.preprocesses || a.optimizes() || a.static || a.hasInput {
		t.Errorf("got %+v", a)
	}
}

func FuzzArgumentsThatAreNotOursPassUnchanged(f *testing.F) {
	f.Add("-O2\n-o\napp\na b.c\n-Xlinker")
	f.Add("-fopenacc\n--offload-arch")
	f.Fuzz(func(t *testing.T, lines string) {
		args := strings.Split(lines, "\n")
		a := parseArguments(args)
		if !strings.Contains(lines, "openacc") && !strings.Contains(lines, "--offload-arch") && !strings.Contains(lines, "--device-runtime") && !slices.Equal(a.passed, args) {
			t.Errorf("%q became %q", args, a.passed)
		}
	})
}
