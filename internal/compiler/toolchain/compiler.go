// Package toolchain finds compilers and GPUs, and fills in the flags that make a compiler offload to Ferry.
package toolchain

import (
	"errors"
	"fmt"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"ferry/internal/host/installation"
)

// Language is a source language and the LLVM driver that compiles it.
type Language struct {
	Name     string // as the user knows it
	Driver   string // the compiler's name, less any version
	Setting  string // the environment variable that names another
	Versions []int  // the major versions that work, oldest first
	packages string // what to install on Debian
}

const clangPackages = "clang-19 clang-tools-19 lld-19 libomp-19-dev"

var (
	C       = Language{"C", "clang", "FERRY_CC", installation.LLVMVersions, clangPackages}
	CXX     = Language{"C++", "clang++", "FERRY_CXX", installation.LLVMVersions, clangPackages + " g++"}
	Fortran = Language{"Fortran", "flang", "FERRY_FC", []int{22}, "flang-22 clang-tools-22 llvm-22 libomp-19-dev"}
)

// Compiler is an installed LLVM driver.
type Compiler struct {
	Language Language
	Path     string
	Version  int    // the major version
	Prefix   string // the folder that holds its bin and lib
}

// Find returns the compiler that the language's setting names, or else the best one on PATH. The choice
// never depends on a command's arguments, so that every step of a build uses the same compiler.
func Find(language Language) (Compiler, error) {
	if name := os.Getenv(language.Setting); name != "" {
		compiler, err := inspect(language, name)
		if err != nil {
			return compiler, fmt.Errorf("%s=%s: %w", language.Setting, name, err)
		}
		return compiler, nil
	}
	var best Compiler
	for compiler := range installed(language) {
		if best.Path == "" || compiler.rank() > best.rank() {
			best = compiler
		}
	}
	if best.Path == "" {
		return best, fmt.Errorf("no %s %s on PATH; set %s to one, or on Debian: apt install %s",
			language.Driver, language.versionRange(), language.Setting, language.packages)
	}
	return best, nil
}

// Newest returns the latest version on PATH that can link, or the zero Compiler.
func Newest(language Language) (newest Compiler) {
	for compiler := range installed(language) {
		if compiler.Version > newest.Version && compiler.Check() == nil {
			newest = compiler
		}
	}
	return newest
}

// installed yields the supported compilers on PATH: the one with no version in its name, then the newest first.
func installed(language Language) iter.Seq[Compiler] {
	names := []string{language.Driver}
	for _, version := range slices.Backward(language.Versions) {
		names = append(names, fmt.Sprintf("%s-%d", language.Driver, version))
	}
	return func(yield func(Compiler) bool) {
		seen := map[string]bool{}
		for _, name := range names {
			compiler, err := inspect(language, name)
			if err != nil || seen[compiler.Prefix] {
				continue
			}
			seen[compiler.Prefix] = true
			if !yield(compiler) {
				return
			}
		}
	}
}

var (
	versionInName   = regexp.MustCompile(`-(\d+)$`)
	versionInBanner = regexp.MustCompile(`(?:clang|flang|flang-new) version (\d+)\.`)
)

func inspect(language Language, name string) (Compiler, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return Compiler{}, errors.Unwrap(err)
	}
	file, err := filepath.EvalSymlinks(path)
	if err != nil {
		return Compiler{}, err
	}
	if self, err := os.Executable(); err == nil && self == file {
		return Compiler{}, fmt.Errorf("that is ferry itself, not %s", language.Driver)
	}
	compiler := Compiler{Language: language, Path: path, Prefix: filepath.Dir(filepath.Dir(file))}
	// Starting a compiler costs as much as a small compilation, so a version in its name is believed.
	match := versionInName.FindStringSubmatch(path)
	if match == nil || !strings.HasPrefix(filepath.Base(file), strings.TrimSuffix(language.Driver, "++")) {
		banner, _ := exec.Command(path, "--version").Output()
		if match = versionInBanner.FindStringSubmatch(string(banner)); match == nil {
			return Compiler{}, fmt.Errorf("it is not %s", language.Driver)
		}
		// The compiler may be behind a wrapper such as ccache.
		if folder := installedDir.FindStringSubmatch(string(banner)); folder != nil {
			compiler.Prefix = filepath.Dir(folder[1])
		}
	}
	compiler.Version, _ = strconv.Atoi(match[1])
	if !slices.Contains(language.Versions, compiler.Version) {
		return Compiler{}, fmt.Errorf("it is %s %s; Ferry needs %s", language.Driver, match[1], language.versionRange())
	}
	return compiler, nil
}

var installedDir = regexp.MustCompile(`(?m)^InstalledDir: (.+)$`)

func (l Language) versionRange() string {
	if len(l.Versions) == 1 {
		return strconv.Itoa(l.Versions[0])
	}
	return fmt.Sprintf("%d to %d", l.Versions[0], l.Versions[len(l.Versions)-1])
}

// IsFlang reports whether the compiler is for Fortran.
func (c Compiler) IsFlang() bool { return c.Language.Driver == Fortran.Driver }

// rank prefers a compiler that can build OpenMP at all, then one that comes with all of LLVM's OpenMP.
func (c Compiler) rank() int {
	switch {
	case !c.hasOpenMPHeader() || c.find("bin/clang-linker-wrapper") == "":
		return 0
	case !slices.ContainsFunc(Vendors, c.hasLLVMRuntime):
		return 1
	}
	return 2
}

// Check says what the compiler lacks to build offloading programs, or returns nil.
func (c Compiler) Check() error {
	if c.find("bin/clang-linker-wrapper") == "" {
		return fmt.Errorf("%s has no clang-linker-wrapper; on Debian: apt install clang-tools-%d", c.Path, c.Version)
	}
	if c.Version >= 22 && c.find("bin/llvm-offload-binary") == "" {
		return fmt.Errorf("%s has no llvm-offload-binary; on Debian: apt install llvm-%d", c.Path, c.Version)
	}
	_, err := c.hostRuntime()
	return err
}

// hasOpenMPHeader reports whether the compiler comes with omp.h, or with omp_lib for Fortran.
func (c Compiler) hasOpenMPHeader() bool {
	if c.IsFlang() {
		return c.find("include/flang/omp_lib.mod") != ""
	}
	return c.find(fmt.Sprintf("lib/clang/%d/include/omp.h", c.Version), "include/omp.h") != ""
}

// hostRuntime returns the folder of the libomp that its programs link to: its own, or else that of a
// clang, since Debian lets only one version be installed.
func (c Compiler) hostRuntime() (string, error) {
	if folder := c.ownHostRuntime(); folder != "" {
		return folder, nil
	}
	for other := range installed(C) {
		if folder := other.ownHostRuntime(); folder != "" {
			return folder, nil
		}
	}
	return "", fmt.Errorf("%s has no OpenMP library (libomp.so); on Debian: apt install libomp-%d-dev", c.Path, c.Version)
}

func (c Compiler) ownHostRuntime() string {
	library := c.find("lib/libomp.so", "lib64/libomp.so", "lib/"+HostTriple+"/libomp.so", "lib/x86_64-unknown-linux-gnu/libomp.so")
	if library == "" {
		return ""
	}
	return filepath.Dir(library)
}

// canLink reports whether a library is in the folders that the compiler links from.
func (c Compiler) canLink(library string) bool {
	output, _ := exec.Command(c.Path, "-print-file-name="+library).Output()
	path := strings.TrimSpace(string(output))
	return filepath.IsAbs(path) && exists(path)
}

// Tool returns the path of one of the compiler's programs, such as "clang".
func (c Compiler) Tool(name string) string { return filepath.Join(c.Prefix, "bin", name) }

// find returns the first of the files that is under the compiler's prefix, or "".
func (c Compiler) find(names ...string) string {
	for _, name := range names {
		if path := filepath.Join(c.Prefix, name); exists(path) {
			return path
		}
	}
	return ""
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
