package harness

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// LLVM is one installed version of LLVM.
type LLVM struct {
	Version int
	Prefix  string // holds bin and lib
}

// FindLLVM finds the installation that clang-VERSION on PATH belongs to.
func FindLLVM(t testing.TB, version int) LLVM {
	t.Helper()
	clang, err := exec.LookPath(fmt.Sprintf("clang-%d", version))
	if err != nil {
		t.Fatalf("%v; run scripts/setup test", err)
	}
	clang, err = filepath.EvalSymlinks(clang)
	check(t, err)
	return LLVM{version, filepath.Dir(filepath.Dir(clang))}
}

// Tool returns the path of one of its programs, such as "clang++".
func (l LLVM) Tool(name string) string { return filepath.Join(l.Prefix, "bin", name) }

// Lib returns the folder of its libomptarget.
func (l LLVM) Lib() string { return filepath.Join(l.Prefix, "lib") }

// Env returns the settings with which its clang finds its helpers, omp.h and libomp. Debian's OpenMP
// packages for 19 and 22 conflict, so scripts/setup unpacks the header of 22 and both use the libomp of 19.
func (l LLVM) Env(t testing.TB) []string {
	t.Helper()
	return []string{
		"PATH=" + filepath.Join(l.Prefix, "bin") + ":" + os.Getenv("PATH"),
		"LIBRARY_PATH=" + l.Lib() + ":" + FindLLVM(t, 19).Lib(),
		"CPATH=" + Tool(fmt.Sprintf("omp-%d", l.Version)),
	}
}

// standInForRuntime returns the flags that link to Ferry's front of the same version, for an LLVM that comes
// without an offload runtime, as conda-forge's do. It may write in the folder scratch.
func (l LLVM) standInForRuntime(t testing.TB, scratch string) []string {
	t.Helper()
	if _, err := os.Stat(filepath.Join(l.Lib(), "libomptarget.so")); err == nil {
		return nil
	}
	check(t, os.Symlink(Tree().Front(l.Version), filepath.Join(scratch, "libomptarget.so")))
	return []string{"-L" + scratch, "-nogpulib", "-Wl,--device-compiler=-fno-lto"}
}

// identity changes when the compiler is upgraded.
func (l LLVM) identity(t testing.TB) string {
	t.Helper()
	info, err := os.Stat(l.Tool("clang"))
	check(t, err)
	return fmt.Sprintf("clang-%d-%d", l.Version, info.ModTime().Unix())
}
