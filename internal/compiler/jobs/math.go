package jobs

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// complexOptions has flang expand complex arithmetic itself, since a GPU has no library for it.
func (j job) complexOptions() (options job) {
	if !slices.Contains(j, "-complex-range=basic") {
		options = job{"-complex-range=improved"}
	}
	if j.isForNVIDIA() {
		// Flang's pass for NVIDIA's calling convention aborts at any function that returns a complex number.
		options = append(options, "-mllvm", "-force-mlir-complex", "-mmlir", "-disable-target-rewrite")
	}
	return options
}

// mathLibraries returns the options that link the vendor's math library into flang's IR, if that calls it.
func (b *build) mathLibraries(j job, module string) (options job) {
	var files []string
	switch {
	case j.isForNVIDIA() && strings.Contains(module, "@__nv_"):
		files = []string{filepath.Join(b.GPUs.CUDA, "nvvm", "libdevice", "libdevice.10.bc")}
	case b.GPUs.ROCm != "" && strings.Contains(module, "@__ocml_"):
		files = ocmlFiles(b.GPUs.ROCm, strings.TrimPrefix(j[slices.Index(j, "-target-cpu")+1], "gfx"))
	}
	for _, file := range files {
		options = append(options, "-mlink-builtin-bitcode", file)
	}
	return options
}

// ocmlFiles returns AMD's library and the files that hold its settings. Each ROCm has fewer of those.
func ocmlFiles(rocm, processor string) (files []string) {
	wideWarps := "off"
	if strings.HasPrefix(processor, "9") {
		wideWarps = "on"
	}
	for _, name := range []string{
		"ocml", "oclc_daz_opt_off", "oclc_unsafe_math_off", "oclc_finite_only_off", "oclc_correctly_rounded_sqrt_on",
		"oclc_wavefrontsize64_" + wideWarps, "oclc_isa_version_" + processor,
	} {
		file := filepath.Join(rocm, "amdgcn", "bitcode", name+".bc")
		if _, err := os.Stat(file); err == nil {
			files = append(files, file)
		}
	}
	return files
}
