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

// FindLLVM finds the installation that clang-VERSION on PATH belongs to, or else the one that scripts/setup made.
func FindLLVM(t testing.TB, version int) LLVM {
	t.Helper()
	name := fmt.Sprintf("clang-%d", version)
	clang, err := exec.LookPath(name)
	if err != nil {
		clang, err = exec.LookPath(filepath.Join(Tool(name), "bin", name))
	}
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
	return append([]string{
		"PATH=" + filepath.Join(l.Prefix, "bin") + ":" + os.Getenv("PATH"),
		"LIBRARY_PATH=" + l.Lib() + ":" + FindLLVM(t, 19).Lib(),
		"CPATH=" + Tool(fmt.Sprintf("omp-%d", l.Version)),
	}, l.standInForGPULinkers(t)...)
}

// HasRuntime reports whether it comes with an offload runtime. conda-forge's do not.
func (l LLVM) HasRuntime() bool {
	_, err := os.Stat(filepath.Join(l.Lib(), "libomptarget.so"))
	return err == nil
}

// linkToFront returns the flags that link to Ferry's front of the same version, for an LLVM that has no
// offload runtime. It may write in the folder scratch.
func (l LLVM) linkToFront(t testing.TB, scratch string) []string {
	t.Helper()
	if l.HasRuntime() {
		return nil
	}
	check(t, os.Symlink(Tree().Front(l.Version), filepath.Join(scratch, "libomptarget.so")))
	return []string{"-L" + scratch}
}

// standInForRuntime is linkToFront for an x86-64 image, which then gets only what `ferry cc` would add.
func (l LLVM) standInForRuntime(t testing.TB, scratch string) []string {
	t.Helper()
	if l.HasRuntime() {
		return nil
	}
	return append(l.linkToFront(t, scratch), "-nogpulib", "-Wl,--device-compiler=-fno-lto", "-Xlinker", "--device-linker="+Tree().ClangDeviceLibrary())
}

// standInForGPULinkers returns the settings that give an LLVM that has no linkers for GPUs the stand-ins of
// testdata/gpu_linker.cpp.
func (l LLVM) standInForGPULinkers(t testing.TB) []string {
	t.Helper()
	if _, err := os.Stat(l.Tool("ld.lld")); err == nil {
		return nil
	}
	folder := t.TempDir()
	linker := Compile(t, Build{Source: Path("test/harness/testdata/gpu_linker.cpp"), Target: Host})
	for _, name := range []string{"ld.lld", "clang-nvlink-wrapper"} {
		check(t, os.Symlink(linker, filepath.Join(folder, name)))
	}
	return []string{
		"PATH=" + filepath.Join(l.Prefix, "bin") + ":" + folder + ":" + os.Getenv("PATH"),
		fmt.Sprintf("GPU_LINKER_LLVM=%s/libLLVM-%d.so", l.Lib(), l.Version), "GPU_LINKER_LLD=" + FindLLVM(t, 22).Tool("ld.lld"),
	}
}

// identity changes when the compiler is upgraded.
func (l LLVM) identity(t testing.TB) string {
	t.Helper()
	info, err := os.Stat(l.Tool("clang"))
	check(t, err)
	return fmt.Sprintf("clang-%d-%d", l.Version, info.ModTime().Unix())
}
