package jobs

import (
	"os"
	"slices"
	"strings"

	"ferry/internal/compiler/mend"
	"ferry/internal/compiler/toolchain"
)

// sharedLimit has the optimizer leave to the runtime a variable that would not fit in a block's 48 KiB.
const sharedLimit = "-openmp-opt-shared-limit=47104"

// makesGPUCode reports whether the job turns an OpenMP source into a GPU's IR.
func (j job) makesGPUCode() bool {
	language, _ := j.source()
	return j.isDevicePass() && j.isForGPU() && j.readsSource() && !strings.HasSuffix(language, "-header") &&
		(slices.Contains(j, "-emit-llvm-bc") || slices.Contains(j, "-emit-llvm"))
}

// compileForGPU does a job in three steps, with the IR as text between them so that it can be mended: the
// front end, the optimizer, and the writing of bitcode.
func (b *build) compileForGPU(j job) error {
	file, optimized, isFlang := b.newFile("device-%d.ll"), b.newFile("device-%d.ll"), b.Compiler.IsFlang()
	options := j.frontEnd().without(0, "-discard-value-names", "-emit-llvm-uselists")
	unoptimized := job{"-disable-llvm-passes"}
	if isFlang { // it has no such option, and -O0 would also change its own passes
		unoptimized = job{"-mllvm", "-opt-bisect-limit=0", "-mllvm", "-opt-bisect-verbose=false"}
	}
	if err := b.show(slices.Concat(options, unoptimized, job{"-emit-llvm", "-o", file}, j[len(j)-3:])); err != nil {
		return err
	}
	mended, err := rewrite(file, func(text string) string {
		return mend.Module(text, mend.Options{Fortran: isFlang, NVIDIA: j.isForNVIDIA()})
	})
	if err != nil {
		return err
	}

	optimizer := options.without(1, "-include", "-imacros", "-include-pch", "-dependency-file", "-serialize-diagnostic-file", "-mlink-builtin-bitcode")
	if isFlang {
		optimizer = append(optimizer, b.mathLibraries(j, mended)...)
	}
	if err := b.show(append(optimizer, "-mllvm", sharedLimit, "-emit-llvm", "-o", optimized, "-x", "ir", file)); err != nil {
		return err
	}
	if _, err := rewrite(optimized, mend.Optimized); err != nil {
		return err
	}
	kind := "-emit-llvm-bc"
	if slices.Contains(j, "-emit-llvm") {
		kind = "-emit-llvm"
	}
	return b.show(b.assembling(j.value("-triple"), optimized, kind, j.value("-o")))
}

// assembling returns the job that writes IR in another form, unchanged.
func (b *build) assembling(triple, input, kind, output string) job {
	return job{b.Compiler.Tool("clang"), "-cc1", "-triple", triple, "-disable-llvm-passes", kind, "-o", output, "-x", "ir", input}
}

func rewrite(file string, change func(string) string) (string, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return "", err
	}
	changed := change(string(text))
	return changed, os.WriteFile(file, []byte(changed), 0o600)
}

// withFortranGPUs adds a job for each GPU beside each that flang's driver has for the x86-64 device, and has
// their results packed with its own.
func (b *build) withFortranGPUs(jobs []job) (all []job) {
	var images job
	for _, j := range jobs {
		switch {
		case j.isDevicePass() && j.isForX86() && j.readsSource():
			for _, vendor := range toolchain.Vendors {
				for _, arch := range b.GPUs.Archs[vendor] {
					output := b.newFile("device-%d.bc")
					all = append(all, b.forGPU(j, vendor, arch, output))
					images = append(images, image(output, vendor, arch))
				}
			}
		case j.name() == b.packager():
			j, images = append(j, images...), nil
		}
		all = append(all, j)
	}
	return all
}

func (b *build) forGPU(x86 job, vendor toolchain.Vendor, arch, output string) job {
	processor, features, _ := strings.Cut(arch, ":")
	target := job{"-triple", vendor.Triple, "-target-cpu", processor, "-emit-llvm-bc", "-flto=full", "-o", output}
	for feature := range strings.FieldsFuncSeq(features, func(r rune) bool { return r == ':' }) { // such as xnack+
		target = append(target, "-target-feature", feature[len(feature)-1:]+feature[:len(feature)-1])
	}
	for _, arg := range b.Args {
		if vendor == toolchain.AMD && strings.HasPrefix(arg, "-mcode-object-version=") {
			target = append(target, arg)
		}
	}
	options := x86.frontEnd().without(1, "-triple", "-target-cpu", "-target-feature", "-tune-cpu")
	// Flang's debug information for a GPU's reductions is malformed.
	options = slices.DeleteFunc(options, func(option string) bool {
		return strings.HasPrefix(option, "-fveclib=") || strings.HasPrefix(option, "-debug-info-kind=")
	})
	options = append(options, target...)
	return slices.Concat(options, options.complexOptions(), x86[len(x86)-3:])
}

// packager names the program that wraps images for the linker wrapper.
func (b *build) packager() string {
	if b.Compiler.Version >= 22 {
		return "llvm-offload-binary"
	}
	return "clang-offload-packager"
}

func image(file string, vendor toolchain.Vendor, arch string) string {
	return "--image=file=" + file + ",triple=" + vendor.Triple + ",arch=" + arch + ",kind=openmp"
}
