package jit

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"ferry/internal/core/addr"
	"ferry/internal/device/image"
	"ferry/internal/host/descriptor"
	"ferry/internal/host/installation"
	"ferry/internal/host/loader"
)

// Subcommand is the hidden part of the ferry command that compiles its standard input to its standard output.
// Its arguments are the processor, clang, and the CUDA folder.
const Subcommand = "compile-bitcode"

// command returns the ferry command of the tree that this code was loaded from.
func command() (string, error) {
	here, _, _, _ := runtime.Caller(0)
	if library, _ := loader.Holder(addr.Host(here)); library.Path != "" {
		return installation.Tree(filepath.Join(library.Path, "..", "..")).Command(), nil
	}
	tree, err := installation.Locate()
	return tree.Command(), err
}

// compile judges by the output, since a program that handles or ignores SIGCHLD takes the exit status away.
func (j *Job) compile() (*image.Image, error) {
	path, err := command()
	if err != nil {
		return nil, err
	}
	var streams [3]*descriptor.Kept
	files := make([]uintptr, len(streams))
	for i := range streams {
		number, err := unix.MemfdCreate("ferry-bitcode", unix.MFD_CLOEXEC)
		if err == nil {
			streams[i] = descriptor.Keep(number, unix.O_RDWR, func() string { return "/memfd:ferry-bitcode" })
			defer streams[i].Close()
			number, err = streams[i].Number()
		}
		if files[i] = uintptr(number); err != nil {
			return nil, fmt.Errorf("creating a file in memory: %w", err)
		}
	}
	if _, err := streams[unix.Stdin].WriteAt(j.bitcode.Bytes, 0); err != nil {
		return nil, err
	}
	child, err := syscall.ForkExec(path, []string{path, Subcommand, j.processor, j.Tools.Clang, j.Tools.CUDA}, &syscall.ProcAttr{Env: environment(), Files: files})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for err = syscall.EINTR; errors.Is(err, syscall.EINTR); {
		_, err = syscall.Wait4(child, nil, 0, nil)
	}
	output, err := contents(streams[unix.Stdout])
	if err != nil {
		return nil, err
	}
	if native, err := image.Parse(output); err == nil && native.Target == j.bitcode.Target && native.Bitcode == nil {
		return native, nil
	}
	messages, _ := contents(streams[unix.Stderr]) // without them, the failure is still told
	if text := strings.TrimSpace(strings.TrimPrefix(string(messages), "ferry: error:")); text != "" {
		return nil, errors.New(text)
	}
	return nil, fmt.Errorf("%s gave no image and no reason; it may have been killed", j.Tools.Clang)
}

func contents(file *descriptor.Kept) ([]byte, error) {
	return io.ReadAll(io.NewSectionReader(file, 0, math.MaxInt64))
}

// environment leaves out what would load Ferry, or the program's tools, into the compiler.
func environment() []string {
	return slices.DeleteFunc(os.Environ(), func(pair string) bool {
		return strings.HasPrefix(pair, "LD_PRELOAD=") || strings.HasPrefix(pair, "LD_AUDIT=")
	})
}
