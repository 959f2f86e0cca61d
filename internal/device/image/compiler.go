package image

import (
	"bytes"
	"debug/elf"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"ferry/internal/host/installation"
)

// CompilerError says that a program comes from a version of LLVM that Ferry does not know.
type CompilerError struct {
	Version  int
	Evidence string
}

func (e *CompilerError) Error() string {
	return fmt.Sprintf("it was built by LLVM %d (%s), and Ferry serves LLVM %s only; rebuild it with one of those", e.Version, e.Evidence, knownVersions())
}

func knownVersions() string {
	return fmt.Sprintf("%d to %d", slices.Min(installation.LLVMVersions), slices.Max(installation.LLVMVersions))
}

func isKnown(version int) bool { return slices.Contains(installation.LLVMVersions, version) }

var (
	runtimeName = regexp.MustCompile(`^libomptarget\.so\.(\d{1,4})`)
	banner      = regexp.MustCompile(`(?:clang|flang|flang-new) version (\d{1,4})\.`)
)

// Compiler returns the newest major version of LLVM that made the offloading code of a program or library, given
// its file and its images, or 0 if nothing says. Its error is a *CompilerError.
//
// An image that names its compilers is believed first. Any compiler can link to Ferry's runtime under the
// name of LLVM 19's, and the file's own list has compilers that made no offloading code too.
func Compiler(path string, images [][]byte) (int, error) {
	var needed, inFile, inImages []int
	if file, err := elf.Open(path); err == nil {
		defer file.Close()
		libraries, _ := file.ImportedLibraries() // the loader reports a damaged file
		for _, name := range libraries {
			needed = append(needed, numbers(runtimeName, []byte(name))...)
			if n := len(needed); n > 0 && !isKnown(needed[n-1]) {
				return 0, &CompilerError{needed[n-1], "it needs " + name}
			}
		}
		inFile = compilersOf(file)
	}
	for _, data := range images {
		if file, err := elf.NewFile(bytes.NewReader(data)); err == nil {
			inImages = append(inImages, compilersOf(file)...)
		}
	}
	needed = slices.DeleteFunc(needed, func(version int) bool { return version == installation.LLVMVersions[0] })
	for _, versions := range [][]int{inImages, needed, inFile} {
		if len(versions) == 0 || len(images) == 0 {
			continue
		}
		newest := slices.Max(versions)
		if known := slices.DeleteFunc(versions, func(version int) bool { return !isKnown(version) }); len(known) > 0 {
			return slices.Max(known), nil
		}
		return 0, &CompilerError{newest, "its .comment section says so"}
	}
	return 0, nil
}

// OldestCompiler returns the oldest version of LLVM that Ferry knows and that made a part of a file, or 0.
func OldestCompiler(path string) int {
	file, err := elf.Open(path)
	if err != nil {
		return 0
	}
	defer file.Close()
	versions := slices.Sorted(slices.Values(compilersOf(file)))
	if at := slices.IndexFunc(versions, isKnown); at >= 0 {
		return versions[at]
	}
	return 0
}

func compilersOf(file *elf.File) []int {
	section := file.Section(".comment")
	if section == nil {
		return nil
	}
	text, _ := section.Data() // a damaged section names fewer
	return numbers(banner, text)
}

func numbers(pattern *regexp.Regexp, text []byte) (found []int) {
	for _, match := range pattern.FindAllSubmatch(text, -1) {
		number, _ := strconv.Atoi(string(match[1])) // the pattern allows only a few digits
		found = append(found, number)
	}
	return found
}
