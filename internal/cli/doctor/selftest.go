package doctor

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"ferry/internal/compiler/jobs"
	"ferry/internal/compiler/toolchain"
	"ferry/internal/device"
	"ferry/internal/device/conformance"
	"ferry/internal/device/image"
	"ferry/internal/host/installation"
)

// SelfTest runs the conformance suite on each GPU of kinds, or on the other devices if there is
// none, and prints each result as it comes. It reports whether everything ran and passed.
func SelfTest(tree installation.Tree, kinds []device.Kind, out io.Writer) bool {
	var subjects []device.Device
	for _, kind := range kinds {
		found, _ := kind.Find() // the examination has said why there is none
		subjects = append(subjects, found...)
	}
	if slices.ContainsFunc(subjects, isGPU) {
		subjects = slices.DeleteFunc(subjects, func(d device.Device) bool { return !isGPU(d) })
	} else {
		fmt.Fprintln(out, "\nNo GPU was found, so the self-test runs on the CPU devices.")
	}
	passed := true
	for number, subject := range subjects {
		fmt.Fprintf(out, "\nSelf-test of %s device %d: %s\n", subject.Info().Kind, number, subject.Info().Name)
		passed = selfTest(tree, subject, number, out) && passed
	}
	return passed
}

func isGPU(d device.Device) bool { return d.Info().IsGPU() }

func selfTest(tree installation.Tree, subject device.Device, number int, out io.Writer) bool {
	start := time.Now()
	if err := subject.Open(device.Config{Number: number}); err != nil {
		fmt.Fprintf(out, "  FAIL  the device opens: %v\n", err)
		return false
	}
	var passed, failed, skipped int
	kernels, err := compileKernels(tree, subject)
	if err != nil {
		failed++
		fmt.Fprintf(out, "  FAIL  the suite's kernels compile: %v\n", err)
	}
	for result := range conformance.Run(subject, kernels) {
		switch {
		case result.Err != nil:
			failed++
			fmt.Fprintf(out, "  FAIL  %s: %v\n", result.Check, result.Err)
		case result.Skipped != "":
			skipped++
			fmt.Fprintf(out, "  skip  %s: %s\n", result.Check, result.Skipped)
		default:
			passed++
			fmt.Fprintf(out, "  ok    %s\n", result.Check)
		}
	}
	fmt.Fprintf(out, "%d passed, %d failed, %d skipped in %.1f s.\n", passed, failed, skipped, time.Since(start).Seconds())
	return failed == 0
}

// compileKernels builds the suite's kernels for a device, with the clang that ferry cc would use.
func compileKernels(tree installation.Tree, subject device.Device) (*image.Image, error) {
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
	if err := os.WriteFile(input, conformance.Source, 0o600); err != nil {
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
	var messages bytes.Buffer
	if err := jobs.Run(command, &messages); err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", compiler.Path, err, &messages)
	}
	return conformance.ImageIn(output, subject)
}
