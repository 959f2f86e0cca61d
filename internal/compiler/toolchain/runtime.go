package toolchain

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"ferry/internal/host/installation"
)

// The values of --device-runtime, the library that OpenMP needs inside a GPU's kernels.
const (
	ferryRuntime = "ferry"
	llvmRuntime  = "llvm"
)

// GPUs says what a command builds for with Ferry's device runtime.
type GPUs struct {
	// Archs has those that Ferry chose. The user's own -fopenmp-targets, and objects, may bring others.
	Archs      map[Vendor][]string
	CUDA, ROCm string // their folders, or ""
	// Unasked says that they were chosen only for being present, and Whole that the command makes all of a program.
	Unasked, Whole bool
}

func (c *Command) ferryRuntimeFlags(a arguments, gpus map[Vendor][]string) []string {
	compilesForGPU := len(gpus) > 0 || a.hasOwnGPUTargets()
	if compilesForGPU || a.hasObjects && !a.compilesOnly {
		c.GPUs = &GPUs{Archs: gpus, CUDA: cmp.Or(a.cudaPath, installation.FindCUDA()), ROCm: FindROCm()}
		c.GPUs.Unasked, c.GPUs.Whole = len(gpus) > 0 && !a.namesGPUs(), !a.compilesOnly && !a.hasObjects
	}
	if c.Compiler.IsFlang() {
		return nil
	}
	if compilesForGPU {
		return append(cudaFlags(a), "-foffload-lto")
	}
	return append(cudaFlags(a), "-nogpulib")
}

func cudaFlags(a arguments) []string {
	if cuda := installation.FindCUDA(); cuda != "" && a.cudaPath == "" {
		return []string{"--cuda-path=" + cuda}
	}
	return nil
}

func (c Compiler) llvmRuntimeFlags(a arguments, gpus map[Vendor][]string) []string {
	if c.IsFlang() {
		return nil
	}
	if !slices.ContainsFunc(Vendors, c.hasLLVMRuntime) {
		return []string{"-nogpulib"}
	}
	flags := cudaFlags(a)
	// Debian's clang 19 looks for these files in the wrong folder.
	if bitcode := c.find("lib/libomptarget-nvptx-sm_70.bc"); bitcode != "" {
		flags = append(flags, "--libomptarget-nvptx-bc-path="+filepath.Dir(bitcode))
	}
	// LLVM 19's device link for AMD crashes at -O0 and -O1.
	if gpus[AMD] != nil && c.Version == 19 && !a.optimizes() {
		flags = append(flags, "-Wl,--opt-level=O2")
	}
	// Below -O2, LLVM 19's link-time code generation for NVIDIA crashes or offends ptxas.
	if len(gpus) > 0 && a.optimizes() && !a.choseLTO {
		flags = append(flags, "-foffload-lto")
	}
	return flags
}

func (c Compiler) hasLLVMRuntime(vendor Vendor) bool {
	return c.find("lib/libomptarget.devicertl.a", "lib/"+HostTriple+"/libomptarget.devicertl.a",
		"lib/x86_64-unknown-linux-gnu/libomptarget.devicertl.a", "lib/"+vendor.Triple+"/libompdevice.a") != ""
}

func (c Compiler) checkLLVMRuntime(vendor Vendor) error {
	switch {
	case c.IsFlang():
		return fmt.Errorf("a GPU needs Ferry's own device runtime for Fortran; remove --device-runtime=%s", llvmRuntime)
	case !c.hasLLVMRuntime(vendor):
		return fmt.Errorf("%s does not have LLVM's device runtime for %s GPUs; remove --device-runtime=%s, or set %s to a clang that has it "+
			"(on Debian 12, clang-19 with libomp-19-dev)", c.Path, vendor.Name, llvmRuntime, c.Language.Setting)
	}
	return nil
}
