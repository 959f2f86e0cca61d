package toolchain

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"

	"ferry/internal/host/installation"
)

// HostTriple is the target of the x86-64 image.
const HostTriple = "x86_64-pc-linux-gnu"

// Vendor is a family of GPUs.
type Vendor struct {
	Name   string
	Triple string
	arch   *regexp.Regexp
}

var (
	NVIDIA = Vendor{"NVIDIA", "nvptx64-nvidia-cuda", regexp.MustCompile(`^sm_\d+[af]?$`)}
	AMD    = Vendor{"AMD", "amdgcn-amd-amdhsa", regexp.MustCompile(`^gfx[0-9a-f]+(-\d+)?(-generic)?(:\w+[+-])*$`)}

	Vendors = []Vendor{NVIDIA, AMD}
)

// VendorOf returns the maker of GPUs with an architecture such as sm_90 or gfx90a.
func VendorOf(arch string) (Vendor, error) {
	for _, vendor := range Vendors {
		if vendor.arch.MatchString(arch) {
			return vendor, nil
		}
	}
	return Vendor{}, fmt.Errorf("%q is not a GPU architecture; use a name such as sm_90 or gfx90a, or native, or none", arch)
}

// CanTarget says what is missing for the compiler to build for a vendor's GPUs, or returns nil.
// cudaPath is the user's own --cuda-path, if any.
func (c Compiler) CanTarget(vendor Vendor, cudaPath string) error {
	if vendor == NVIDIA && cmp.Or(cudaPath, installation.FindCUDA()) == "" {
		return errors.New("the CUDA tools (ptxas) were not found; install the CUDA toolkit and set CUDA_PATH to its folder")
	}
	if vendor == NVIDIA && c.Version >= 23 && !c.canRun("clang-nvlink-wrapper") {
		return fmt.Errorf("%s has no clang-nvlink-wrapper, which links code for NVIDIA GPUs; on Debian: apt install clang-tools-%d", c.Path, c.Version)
	}
	if vendor == AMD && !c.canRun("ld.lld") {
		return fmt.Errorf("%s has no ld.lld, which links code for AMD GPUs; on Debian: apt install lld-%d", c.Path, c.Version)
	}
	return nil
}

// canRun reports whether a program is where the compiler looks for it.
func (c Compiler) canRun(name string) bool {
	_, err := exec.LookPath(name)
	return err == nil || c.find("bin/"+name) != ""
}

// FindROCm returns the folder of a ROCm that has the device libraries, which hold <math.h> for AMD GPUs, or "".
func FindROCm() string {
	folder := cmp.Or(os.Getenv("ROCM_PATH"), "/opt/rocm")
	if exists(filepath.Join(folder, "amdgcn", "bitcode")) {
		return folder
	}
	return ""
}
