// Package harness compiles test programs with plain clang and runs them under the ferry command that
// `make build` made.
//
// These settings change what it does:
//
//	FERRY_TEST_DEVICES  the devices to test, with commas between (default: the CPU devices)
//	FERRY_TEST_CLANG    the versions that compile for x86-64, each as clang-N on PATH or from scripts/setup (default: 19,22,23)
//	FERRY_TEST_BUILD    the tree to test (default: build in the repository)
//	FERRY_TEST_RACE     if set, that tree's library has the race detector
//	FERRY_TEST_REPEAT   how many times each program of test/programs runs (default: 1)
//	FERRY_TEST_PEER     if set, Run uses LLVM's runtime, to show whether a fault is Ferry's alone
//	FERRY_TEST_PACK     a bundle's folder to compile programs into; nothing is run
//	FERRY_TEST_BUNDLE   a bundle's folder to take compiled programs from; nothing is compiled
//	FERRY_TOOLS         the folder that scripts/setup installs into
package harness

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"ferry/internal/host/installation"
)

// CPUDevices are the devices that every machine has.
var CPUDevices = []string{"cpu", "isolated"}

// Devices returns the devices that program tests run on.
func Devices() []string {
	if list := os.Getenv("FERRY_TEST_DEVICES"); list != "" {
		return strings.Split(list, ",")
	}
	return CPUDevices
}

// Root returns the top folder of the repository, or of the bundle.
var Root = sync.OnceValue(func() string {
	if bundle := os.Getenv("FERRY_TEST_BUNDLE"); bundle != "" {
		return bundle
	}
	folder := must(os.Getwd())
	for ; folder != "/"; folder = filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, "test", "harness")); err == nil {
			return folder
		}
	}
	panic("the tests must run inside the repository")
})

// Path returns the full path of a file named from the top of the repository.
func Path(name string) string { return filepath.Join(Root(), name) }

// Tree returns the Ferry installation under test.
func Tree() installation.Tree {
	return installation.Tree(cmp.Or(os.Getenv("FERRY_TEST_BUILD"), Path("build")))
}

// Tool returns the path of something that scripts/setup installs outside the system's folders, such as "cuda".
func Tool(name string) string {
	return filepath.Join(cmp.Or(os.Getenv("FERRY_TOOLS"), cachePath("tools")), name)
}

// CUDAPath returns the folder of the CUDA tools, with bin, include and nvvm in it.
func CUDAPath() string { return cmp.Or(os.Getenv("CUDA_PATH"), Tool("cuda")) }

// WriteFile writes a file in a fresh temporary folder and returns its path.
func WriteFile(t testing.TB, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	check(t, os.WriteFile(path, []byte(text), 0o755))
	return path
}

func cachePath(name string) string { return filepath.Join(must(os.UserCacheDir()), "ferry", name) }

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
