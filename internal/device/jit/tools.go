package jit

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"

	"ferry/internal/device/image"
	"ferry/internal/host/installation"
)

// Tools are the programs that compile one image.
type Tools struct {
	Clang   string
	Version int    // clang's, or 0 if only starting it would tell
	CUDA    string // the folder of ptxas's toolkit, for an NVIDIA GPU
}

// NoToolError says that an image is not in the cache, and what this machine lacks to compile it.
type NoToolError struct {
	Lack, Fix string
	Cache     error // why the cache is no help
}

func (e *NoToolError) Error() string { return fmt.Sprintf("%s, and %v", e.Lack, e.Cache) }

// laterVersions is how far past the bitcode's own version to look for clang-N.
const laterVersions = 12

func findTools(bitcode *image.Image, named string) (Tools, *NoToolError) {
	tools, lack := findClang(bitcode.Bitcode.LLVM, named)
	if lack == nil && bitcode.Target == image.NVIDIA {
		if tools.CUDA = installation.FindCUDA(); tools.CUDA == "" {
			lack = &NoToolError{Lack: "it needs the CUDA tools (ptxas), which were not found", Fix: "install the CUDA toolkit and set CUDA_PATH to its folder"}
		}
	}
	return tools, lack
}

// findClang prefers the version that wrote the bitcode, and then the nearest.
func findClang(oldest int, named string) (Tools, *NoToolError) {
	lacking := func(format string, values ...any) (Tools, *NoToolError) {
		return Tools{}, &NoToolError{
			Lack: fmt.Sprintf("it needs clang %d or newer, but ", oldest) + fmt.Sprintf(format, values...),
			Fix:  fmt.Sprintf("put clang %d or newer on PATH, or name it in FERRY_JIT_CC", oldest),
		}
	}
	if named != "" {
		tools, err := inspect(named)
		if err != nil {
			return lacking("FERRY_JIT_CC=%s: %v", named, err)
		} else if tools.Version != 0 && tools.Version < oldest {
			return lacking("FERRY_JIT_CC=%s is clang %d", named, tools.Version)
		}
		return tools, nil
	}
	plain, noPlain := inspect("clang")
	for later := range laterVersions {
		if tools, err := inspect(fmt.Sprint("clang-", oldest+later)); err == nil {
			return tools, nil
		} else if noPlain == nil && plain.Version == oldest+later {
			return plain, nil
		}
	}
	switch {
	case noPlain != nil:
		return lacking("PATH has none")
	case plain.Version != 0 && plain.Version < oldest:
		return lacking("%s is clang %d", plain.Clang, plain.Version)
	}
	return plain, nil
}

var versionInPath = regexp.MustCompile(`clang[-/](\d+)$`)

// inspect tells a clang's version from its name, or from the folder of its own headers.
func inspect(name string) (Tools, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return Tools{}, errors.Unwrap(err)
	}
	if path, err = filepath.Abs(path); err != nil {
		return Tools{}, err
	}
	file, _ := filepath.EvalSymlinks(path) // it has just been found
	witnesses := []string{path, file}
	if headers, _ := filepath.Glob(filepath.Join(file, "../../lib*/clang/*")); len(headers) == 1 && filepath.Base(file) == "clang" {
		witnesses = append(witnesses, headers[0])
	}
	tools := Tools{Clang: path}
	for _, witness := range witnesses {
		if match := versionInPath.FindStringSubmatch(witness); match != nil && tools.Version == 0 {
			tools.Version, _ = strconv.Atoi(match[1]) // too many digits give a version that reads everything
		}
	}
	return tools, nil
}

// key changes when a tool is replaced, and is the same on machines that have the same packages.
func (t Tools) key() string {
	files := []string{t.Clang}
	if t.CUDA != "" {
		files = append(files, filepath.Join(t.CUDA, "bin", "ptxas"))
	}
	var facts []byte
	for _, file := range files {
		if status, err := os.Stat(file); err == nil {
			facts = fmt.Appendln(facts, status.Size(), status.ModTime().Unix())
		}
	}
	return fmt.Sprintf("clang-%02d-%x", t.Version, sum(facts))
}
