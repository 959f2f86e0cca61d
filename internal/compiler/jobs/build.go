// Package jobs runs a clang or flang command with Ferry's own steps among the compiler's: the OpenACC
// translator after the preprocessor, the mending of flang's MLIR and of a GPU's IR, and the device runtime in the link. It asks the
// driver for its jobs, and runs them itself.
package jobs

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"ferry/internal/compiler/openacc"
	"ferry/internal/compiler/toolchain"
)

// ErrFailed means that the build failed, and that the reason is already on the standard error.
var ErrFailed = errors.New("the build failed")

// ErrInGPUCode is what an error also matches if the build might succeed for no GPU.
var ErrInGPUCode = errors.New("in a GPU's code")

type inGPUCode struct{ error }

func (e inGPUCode) Unwrap() []error { return []error{e.error, ErrInGPUCode} }

// prepared returns the command line with what every OpenACC build needs.
func prepared(c toolchain.Command) []string {
	if !c.OpenACC || c.Compiler.IsFlang() {
		return c.Argv()
	}
	// Atomics and reductions on wide types call libatomic, on the host and on the x86-64 device.
	atomics := []string{"--start-no-unused-arguments", "-Wl,--push-state,--as-needed", "-latomic", "-Wl,--pop-state", "--end-no-unused-arguments"}
	return slices.Concat([]string{c.Compiler.Path, "-D_OPENACC=" + openacc.Version}, c.Args, atomics)
}

type build struct {
	toolchain.Command
	stderr        io.Writer
	folder        string
	deviceType    string
	onlyLinks     bool
	files         int
	stdin         string          // The file that holds the standard input, once a job has read it.
	withOpenMP    map[string]bool // See hasOpenMP.
	openMPVersion job             // The option that the current Fortran source turned out to need.
	kernelFiles   map[int]string  // For the line of each of its kernels, the file.
}

// Needed reports whether a command has steps that the driver alone would leave out.
func Needed(c toolchain.Command) bool {
	return c.OpenACC || c.GPUs != nil || c.Compiler.IsFlang() || sanitizes(c) || slices.Contains(c.Args, "-fopenmp-target-jit")
}

// Run builds what the command asks for, and writes the compiler's messages to stderr.
func Run(c toolchain.Command, stderr io.Writer) error {
	folder, err := os.MkdirTemp("", "ferry-cc")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	c.Env = append(slices.Clip(c.Env), "TMPDIR="+folder)
	b := &build{Command: c, stderr: stderr, folder: folder, deviceType: "cpu", withOpenMP: map[string]bool{}}

	argv := prepared(c)
	var listing bytes.Buffer
	lister := b.command(append(slices.Clip(argv), "-###"))
	lister.Stdout, lister.Stderr = io.Discard, &listing
	listErr := lister.Run()
	jobs, messages := parseJobs(listing.String())
	if listErr != nil || slices.Contains(argv, "-###") || !slices.ContainsFunc(jobs, b.changes) {
		return b.run(argv) // The driver links, answers a question or explains what is wrong.
	}
	for _, message := range messages {
		if fmt.Fprintln(stderr, message); strings.Contains(message, "error: ") {
			return ErrFailed
		}
	}
	b.onlyLinks = len(jobs) == 1
	if c.GPUs != nil && c.Compiler.IsFlang() {
		jobs = b.withFortranGPUs(jobs)
	}
	for _, j := range jobs {
		if j.isForGPU() && b.deviceType != "nvidia" {
			b.deviceType = j.deviceType()
		}
	}
	for _, j := range jobs {
		if err := b.runJob(j); err != nil {
			return err
		}
	}
	return nil
}

func (b *build) changes(j job) bool { return j.readsSource() || j.links() }

func (b *build) runJob(j job) (err error) {
	if j.isDevicePass() && j.isForX86() && !b.Compiler.IsFlang() {
		j = j.withoutOpenMPOptimizer()
	}
	isForGPU := b.GPUs != nil && j.isForGPU()
	if b.Compiler.IsFlang() {
		j, err = b.withFortranMended(j)
	} else if b.OpenACC {
		j, err = b.withOpenACC(j)
	}
	switch {
	case err != nil && isForGPU:
		return inGPUCode{err}
	case err != nil:
		return err
	case j.links():
		if j, err = b.withOtherCompilers(j); err == nil && sanitizes(b.Command) {
			j, err = b.withOneSanitizerRuntime(j)
		}
		if err != nil {
			return err
		} else if slices.Contains(j, embedBitcode) {
			return b.linkWithBitcode(j)
		}
		return b.link(j)
	case len(b.kernelFiles) > 0 && !j.isDevicePass() && j.readsSource():
		return b.compileFortranHost(j)
	case b.GPUs != nil && j.makesGPUCode():
		if err := b.compileForGPU(j); err != nil {
			return inGPUCode{err}
		}
		return nil
	}
	return b.show(j)
}

// newFile returns a path for the build's own use, by a pattern that takes a number.
func (b *build) newFile(pattern string) string {
	b.files++
	return filepath.Join(b.folder, fmt.Sprintf(pattern, b.files))
}

func (b *build) command(argv []string) *exec.Cmd {
	command := exec.Command(argv[0], argv[1:]...)
	command.Env = b.Env
	return command
}

// show runs a job, after printing it as the driver would if the user asked for that.
func (b *build) show(j job) error {
	if slices.Contains(b.Args, "-v") {
		fmt.Fprintf(b.stderr, " %q %s\n", j[0], strings.Join(j[1:], " "))
	}
	return b.run(j)
}

func (b *build) run(j job) error {
	command := b.command(j)
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stdout, b.stderr
	return failure(j, command.Run())
}

func failure(j job, err error) error {
	var exit *exec.ExitError
	switch {
	case err == nil:
		return nil
	case errors.As(err, &exit) && exit.Exited():
		return ErrFailed
	}
	return fmt.Errorf("%s: %w", j.name(), err)
}
