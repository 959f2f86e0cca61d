package jobs

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"ferry/internal/compiler/toolchain"
)

// The sections in which clang 19, and later compilers, list a file's kernels. A linker wrapper registers only its own.
const oldEntries, newEntries = "omp_offloading_entries", "llvm_offload_entries"

// joinEntries is a linker script. Ferry's runtime reads a list that has entries of both layouts.
const joinEntries = "SECTIONS { " + newEntries + " : { KEEP(*(" + newEntries + ")) KEEP(*(" + oldEntries + ")) } } INSERT AFTER .data;\n"

// NewerObjectError means that a link by clang 19 has an object that only a later LLVM can link.
type NewerObjectError struct {
	File      string
	Compiler  toolchain.Compiler
	OnlyLinks bool // The command compiles nothing.
}

func (e *NewerObjectError) Error() string {
	return fmt.Sprintf("%s is from a newer LLVM than %s, whose link would leave out its kernels; compile the sources with -c and link in a step of its own, "+
		"link with ferry fortran, or set %s to the same version", e.File, e.Compiler.Path, e.Compiler.Language.Setting)
}

// linkedFiles returns the objects and archives that a link reads.
func (j job) linkedFiles() (files []string) {
	for i, argument := range j {
		if name, isLibrary := strings.CutPrefix(argument, "-l"); isLibrary && !strings.HasPrefix(name, "flang_rt") {
			files = append(files, j.findArchive(name)...)
		} else if extension := filepath.Ext(argument); (extension == ".o" || extension == ".a") && argument[0] != '-' && j[i-1] != "-o" {
			files = append(files, argument)
		}
	}
	return files
}

// findArchive returns the archive that -lname links. There is none if the linker finds a shared library first.
func (j job) findArchive(name string) []string {
	for _, argument := range j {
		folder, isFolder := strings.CutPrefix(argument, "-L")
		if !isFolder {
			continue
		}
		library := filepath.Join(folder, "lib"+name)
		if _, err := os.Stat(library + ".so"); err == nil {
			return nil
		}
		if _, err := os.Stat(library + ".a"); err == nil {
			return []string{library + ".a"}
		}
	}
	return nil
}

// withOtherCompilers returns the link that also serves the objects of other compilers than the command's.
func (b *build) withOtherCompilers(j job) (job, error) {
	var hasOld, hasFortran bool
	for _, file := range j.linkedFiles() {
		contents, _ := os.ReadFile(file) // The linker explains a file that cannot be read.
		has := func(text string) bool { return bytes.Contains(contents, []byte(text)) }
		if !has(".llvm.offloading") {
			continue
		}
		if b.Compiler.Version == 19 && (has(newEntries) || has("flang version ")) {
			return nil, &NewerObjectError{file, b.Compiler, b.onlyLinks}
		}
		hasOld, hasFortran = hasOld || has(oldEntries), hasFortran || has("flang version ")
	}
	if hasFortran || b.Compiler.IsFlang() {
		j = append(j, b.FortranDeviceLibrary...)
	}
	if !hasOld || b.Compiler.Version == 19 {
		return j, nil
	}
	script := b.newFile("entries-%d.ld")
	return append(j, "-T", script), os.WriteFile(script, []byte(joinEntries), 0o600)
}
