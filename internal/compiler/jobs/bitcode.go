package jobs

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"ferry/internal/compiler/toolchain"
)

// bitcodeBuild compiles one image in a scratch folder.
type bitcodeBuild struct {
	clang, cuda, processor, folder string
}

// CompileBitcode returns the native image of bitcode from -fopenmp-target-jit, for a GPU or else for x86-64.
func CompileBitcode(bitcode []byte, processor, clang, cuda string) ([]byte, error) {
	folder, err := os.MkdirTemp("", "ferry-bitcode")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	b := bitcodeBuild{clang, cuda, processor, folder}
	input, output := filepath.Join(folder, "image.bc"), filepath.Join(folder, "image")
	if err := os.WriteFile(input, bitcode, 0o600); err != nil {
		return nil, err
	}
	switch vendor, _ := toolchain.VendorOf(processor); vendor {
	case toolchain.NVIDIA:
		err = b.forNVIDIA(input, output)
	case toolchain.AMD:
		err = b.forAMD(input, output)
	default:
		var libraries []string
		if libraries, err = toolchain.ImageLibraries(clang, bitcode); err == nil {
			err = b.generate(toolchain.HostTriple, input, append(libraries, "-fPIC", "-shared", "-Wl,-Bsymbolic", "-o", output)...)
		}
	}
	if err != nil {
		return nil, err
	}
	return os.ReadFile(output)
}

// generate runs no optimizer. The program's link has done so, with the options that its user chose.
func (b bitcodeBuild) generate(triple, input string, options ...string) error {
	return b.run(slices.Concat(job{b.clang, "--target=" + triple, "-O3", "-Xclang", "-disable-llvm-passes", "-w", "-fno-crash-diagnostics", input}, options))
}

func (b bitcodeBuild) run(j job) error {
	const mostLines = 12 // a crash goes on with a long trace
	command := exec.Command(j[0], j[1:]...)
	command.Env = append(os.Environ(), "TMPDIR="+b.folder)
	messages, err := command.CombinedOutput()
	if err == nil {
		return nil
	}
	lines := strings.SplitAfter(string(messages), "\n")
	return fmt.Errorf("%s: %w\n%s", j[0], err, strings.Join(lines[:min(len(lines), mostLines)], ""))
}

// newestKnown is a GPU that every clang from 19 knows. Ptxas assembles its PTX for any later one.
const newestKnown = "sm_90"

// forNVIDIA leaves the functions' own target-cpu, which that back end ignores.
func (b bitcodeBuild) forNVIDIA(input, output string) error {
	ptx, ptxas := output+".ptx", filepath.Join(b.cuda, "bin", assembler)
	generate := func(processor string) error {
		return b.generate(toolchain.NVIDIA.Triple, input, "-march="+processor, "--cuda-path="+b.cuda, "-nogpulib", "-S", "-o", ptx)
	}
	err := generate(b.processor)
	if err != nil && len(b.processor) > len(newestKnown) {
		err = generate(newestKnown)
	}
	if err == nil {
		_, err = rewrite(ptx, func(text string) string { return debugTarget.ReplaceAllString(text, "$1") })
	}
	if err != nil || assembleWhole(ptxas, ptx, b.processor, output) {
		return err
	}
	object := output + ".cubin"
	if err := b.run(job{ptxas, "-O3", "-c", "-arch", b.processor, ptx, "-o", object}); err != nil {
		return err
	}
	return b.run(job{filepath.Join(b.cuda, "bin", nvidiaLinker), "-arch", b.processor, object, "-o", output})
}

var (
	// Ptxas refuses to optimize code that is marked for debugging.
	debugTarget    = regexp.MustCompile(`(?m)^(\.target \w+), debug$`)
	attributeGroup = regexp.MustCompile(`(?m)^attributes #.*$`)
	targetChoice   = regexp.MustCompile(`"target-(cpu|features)"="[^"]*"`)
	wavefrontSize  = regexp.MustCompile(`[+-]wavefrontsize\d+`)
)

// forAMD replaces each function's own processor and features, which would win over the command line's.
func (b bitcodeBuild) forAMD(input, output string) error {
	text := output + ".ll"
	options := job{"-mcpu=" + b.processor, "-nogpulib"}
	if err := b.generate(toolchain.AMD.Triple, input, append(options, "-S", "-emit-llvm", "-o", text)...); err != nil {
		return err
	}
	retarget := func(attribute string) string {
		if strings.HasPrefix(attribute, `"target-cpu"`) {
			return `"target-cpu"="` + b.processor + `"`
		}
		return `"target-features"="` + strings.Join(wavefrontSize.FindAllString(attribute, -1), ",") + `"`
	}
	_, err := rewrite(text, func(module string) string {
		return attributeGroup.ReplaceAllStringFunc(module, func(group string) string { return targetChoice.ReplaceAllStringFunc(group, retarget) })
	})
	if err != nil {
		return err
	}
	return b.generate(toolchain.AMD.Triple, text, append(options, "-o", output)...)
}
