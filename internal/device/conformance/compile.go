package conformance

import (
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"ferry/internal/compiler/toolchain"
	"ferry/internal/device"
	"ferry/internal/device/image"
	"ferry/internal/host/installation"
)

//go:embed kernels/kernels.c
var source []byte

// Compile builds the suite's kernels for a device, with the clang that ferry cc would use.
func Compile(tree installation.Tree, subject device.Device) (*image.Image, error) {
	compiler, err := toolchain.Find(toolchain.C)
	if err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp("", "ferry-self-test")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	input, output := filepath.Join(folder, "kernels.c"), filepath.Join(folder, "kernels.so")
	if err := os.WriteFile(input, source, 0o600); err != nil {
		return nil, err
	}
	arch := "none"
	if info := subject.Info(); info.IsGPU() {
		arch = info.Arch
	}
	args := []string{"-O2", "-shared", "-fPIC", "--offload-arch=" + arch, input, "-o", output}
	command, err := toolchain.Prepare(tree, compiler, args, func() []string { return nil })
	if err != nil {
		return nil, err
	}
	clang := exec.Command(compiler.Path, command.Args...)
	clang.Env = command.Env
	if messages, err := clang.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", compiler.Path, err, messages)
	}
	return ImageIn(output, subject)
}

// ImageIn returns the image in a compiled kernels.c that a device runs.
func ImageIn(path string, subject device.Device) (*image.Image, error) {
	embedded, err := image.Embedded(path)
	if err != nil {
		return nil, err
	}
	for _, data := range embedded {
		candidate, err := image.Parse(data)
		if err != nil {
			return nil, err
		}
		if subject.Runs(candidate) {
			return candidate, nil
		}
	}
	return nil, fmt.Errorf("the device runs none of the %d images that were compiled for it", len(embedded))
}
