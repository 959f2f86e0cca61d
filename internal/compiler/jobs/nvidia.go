package jobs

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// LLVM has ptxas make relocatable code, and nvlink link it. For such code ptxas must assume the worst of
// every call, even that of a 64-bit division, and a kernel takes up to three times the registers. But after
// link-time optimization there is usually nothing left to link.
//
// So the linker wrapper is given a CUDA folder whose two tools are the ferry command. As ptxas, it keeps a
// copy of the PTX. As nvlink, it assembles that as a whole program, if it is the only input.
const (
	assembler    = "ptxas"
	nvidiaLinker = "nvlink"
	realCUDA     = "real" // a link, in that folder
)

// standInForCUDA makes that folder.
func (b *build) standInForCUDA() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	cuda, err := filepath.Abs(b.GPUs.CUDA)
	if err != nil {
		return "", err
	}
	folder := b.newFile("cuda-%d")
	links := map[string]string{realCUDA: cuda, "bin/" + assembler: self, "bin/" + nvidiaLinker: self}
	for _, name := range []string{"include", "lib", "lib64", "nvvm"} { // by which clang knows a toolkit
		links[name] = filepath.Join(cuda, name)
	}
	err = os.MkdirAll(filepath.Join(folder, "bin"), 0o700)
	for name, target := range links {
		err = errors.Join(err, os.Symlink(target, filepath.Join(folder, name)))
	}
	return folder, err
}

// IsNVIDIATool reports whether a program was started as one of the tools of standInForCUDA.
func IsNVIDIATool(path string) bool {
	return filepath.Base(path) == assembler || filepath.Base(path) == nvidiaLinker
}

// RunNVIDIATool does that tool's work.
func RunNVIDIATool(argv []string) error {
	j, folder := job(slices.Clone(argv)), filepath.Dir(filepath.Dir(argv[0]))
	realTools := filepath.Join(folder, realCUDA, "bin")
	arch := j.firstValue("-arch", "--gpu-name")
	kept := filepath.Join(folder, arch+".ptx")
	j[0] = filepath.Join(realTools, j.name())
	b := &build{stderr: os.Stderr}
	if j.name() == assembler {
		return errors.Join(keepPTX(j, kept), b.run(j))
	}
	if len(j.withSuffix(".cubin", ".o", ".a")) == 1 && assembleWhole(filepath.Join(realTools, assembler), kept, arch, j.value("-o")) {
		return nil
	}
	return b.run(j) // it links, or says what is missing
}

func (j job) firstValue(options ...string) string {
	for _, option := range options {
		if value := j.value(option); value != "" {
			return value
		}
	}
	return ""
}

func (j job) withSuffix(suffixes ...string) (files []string) {
	for _, arg := range j.without(1, "-o", "--output-file") {
		if slices.Contains(suffixes, filepath.Ext(arg)) && !strings.HasPrefix(arg, "-") {
			files = append(files, arg)
		}
	}
	return files
}

func keepPTX(j job, kept string) error {
	inputs := j.withSuffix(".s", ".ptx")
	if len(inputs) != 1 {
		return nil
	}
	text, err := os.ReadFile(inputs[0])
	if err != nil {
		return err
	}
	return os.WriteFile(kept, text, 0o600)
}
