package generated

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"ferry/test/harness"
	"ferry/test/standin"
)

// The two executables of a program. Each has its library, if any, beside it.
const (
	sequential = "sequential"
	offloaded  = "offloaded"
)

// build compiles the cases in folder, and returns the compiler's result if it fails on the directives.
func build(t *testing.T, flavor Flavor, cases []*Case, folder string) (failed *harness.Result) {
	t.Helper()
	program := Write(flavor, cases)
	for name, text := range map[string]string{program.Name: program.Text, program.SupportName: program.Support} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	llvm := harness.FindLLVM(t, flavor.Clang)
	clang := llvm.Tool(either(flavor.CPlus, "clang++", "clang"))
	env := append(llvm.Env(t), "FERRY_CC="+clang, "FERRY_CXX="+clang, "CUDA_PATH="+harness.CUDAPath())
	compile := func(name string, compiler ...string) harness.Result {
		run := func(args ...string) harness.Result {
			argv := slices.Concat(compiler, []string{"-w", program.Name}, either(flavor.Fortran, nil, []string{"-fno-exceptions"}), args)
			return harness.ExecTool(t, harness.Command{Argv: argv, Dir: folder, Env: env, Timeout: 20 * time.Minute})
		}
		if !program.HasLibrary {
			return run("-o", name)
		}
		if result := run("-DLIBRARY", "-shared", "-fPIC", "-o", "lib"+name+".so"); result.ExitCode != 0 {
			return result
		}
		return run("-o", name, "-L.", "-l"+name)
	}
	// The sanitizer holds the generator to its promise of no undefined behaviour.
	compile(sequential, either(flavor.Fortran, []string{llvm.Tool("flang")}, []string{clang, "-fsanitize=undefined", "-fsanitize-trap=undefined"})...).WantSuccess(t)
	result := compile(offloaded, append([]string{harness.Tree().Command()}, flavor.ferryArguments()...)...)
	return either(result.ExitCode == 0, nil, &result)
}

// disguise makes the offloaded program in folder, and its library, run on the stand-in driver.
func disguise(t *testing.T, folder string) {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(folder, "*"+offloaded+"*"))
	for _, file := range files {
		err = errors.Join(err, os.Rename(standin.Disguise(t, file, 90), file))
	}
	if err != nil {
		t.Fatal(err)
	}
}

// ferryArguments are those of the ferry command that compile the directives.
func (f Flavor) ferryArguments() []string {
	// With DT_RUNPATH, LD_LIBRARY_PATH can put an OpenMP program on LLVM's runtime.
	arguments := []string{either(f.Fortran, "fortran", either(f.CPlus, "c++", "cc")), f.optimization(), "-Wl,--enable-new-dtags"}
	if f.OpenACC {
		arguments = append(arguments, "-fopenacc")
	}
	if f.GPU && !f.Disguised && f.Fortran {
		return append(arguments, "--offload-arch=sm_90")
	}
	if f.GPU && !f.Disguised { // with no x86-64 image, to keep a bundle small
		return append(arguments, "-fopenmp-targets=nvptx64-nvidia-cuda", "-Xopenmp-target=nvptx64-nvidia-cuda", "-march=sm_90")
	}
	return append(arguments, "--offload-arch=none", "-g") // the checker names lines
}
