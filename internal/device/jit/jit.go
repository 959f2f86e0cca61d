// Package jit turns an image of LLVM bitcode into one that a device can load, and keeps the result in a
// folder that many processes and machines can share.
//
// A plan looks at that cache and for the tools, and starts no process. Running it starts the ferry command,
// which drives clang. So the program's process holds no part of LLVM, and has only one child to wait for.
package jit

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ferry/internal/device/image"
	"ferry/internal/host/rescue"
	"ferry/internal/host/settings"
)

// Processor returns what is compiled for, given a device's architecture. The code for an AMD GPU works
// with any setting of features such as xnack.
func Processor(arch string) string {
	processor, _, _ := strings.Cut(arch, ":")
	return processor
}

// suits leaves out AMD GPUs with another size of wavefront, which is a constant in the bitcode.
func suits(i *image.Image, processor string) bool {
	isWave32 := func(arch string) bool { return strings.HasPrefix(arch, "gfx1") }
	switch {
	case i.Bitcode == nil:
		return false
	case strings.HasPrefix(processor, "sm_"):
		return i.Target == image.NVIDIA
	case strings.HasPrefix(processor, "gfx"):
		return i.Target == image.AMD && isWave32(i.Arch) == isWave32(processor)
	}
	return i.Target == image.X86 && processor == string(image.X86)
}

// Choose returns the bitcode that is best for an architecture, or nil. That is the newest which is no newer than
// the device, or else the oldest.
func Choose(images []*image.Image, arch string) (best *image.Image) {
	processor := Processor(arch)
	suitable := slices.DeleteFunc(slices.Clone(images), func(i *image.Image) bool { return !suits(i, processor) })
	slices.SortStableFunc(suitable, func(x, y *image.Image) int { return image.CompareArchs(x.Arch, y.Arch) })
	for _, i := range suitable {
		if best == nil || image.CompareArchs(i.Arch, processor) <= 0 {
			best = i
		}
	}
	return best
}

// Compiler is a cache, and a choice of clang.
type Compiler struct {
	Folder string // empty if the user has no home and named none
	clang  string
}

// New fixes the cache's folder, wherever the program then goes.
func New(s settings.JIT) *Compiler {
	c := &Compiler{Folder: s.Cache, clang: s.Clang}
	if home, err := os.UserCacheDir(); err == nil {
		c.Folder = cmp.Or(c.Folder, filepath.Join(home, "ferry", "images"))
	}
	if absolute, err := filepath.Abs(c.Folder); err == nil && c.Folder != "" {
		c.Folder = absolute
	}
	return c
}

// Job is a way to get one image for one processor.
type Job struct {
	Cached *image.Image // nil if it must be compiled
	Tools  Tools

	bitcode   *image.Image
	processor string
	shelf     shelf
}

// Plan returns a NoToolError if the image is not in the cache and cannot be compiled here. What another
// compiler left in the cache serves a machine that has none, or that could not keep its own result.
func (c *Compiler) Plan(bitcode *image.Image, arch string) (*Job, error) {
	j := &Job{bitcode: bitcode, processor: Processor(arch)}
	j.shelf = newShelf(c.Folder, bitcode, j.processor)
	var lack *NoToolError
	if j.Tools, lack = findTools(bitcode, c.clang); lack == nil {
		if j.Cached, _ = j.shelf.read(j.Tools.key()); j.Cached != nil || j.shelf.isWritable() {
			return j, nil
		}
	}
	var absence error
	if j.Cached, absence = j.shelf.readAny(); j.Cached == nil && lack != nil {
		lack.Cache = absence
		return nil, lack
	}
	return j, nil
}

// ErrNotKept comes with an image that is good, but is not in the cache.
var ErrNotKept = errors.New("the result cannot be kept")

// Run returns the native image. Of the processes that need it at once, one compiles and the others wait.
func (j *Job) Run() (native *image.Image, err error) {
	if j.Cached != nil {
		return j.Cached, nil
	}
	// Go's threads take none of the program's signals, and OMP_PROC_BIND has not bound them to one processor.
	done := make(chan struct{})
	rescue.Go(func() {
		native, err = j.compileOnce()
		close(done)
	})
	<-done
	return native, err
}

func (j *Job) compileOnce() (*image.Image, error) {
	defer j.shelf.lock()()
	if native, _ := j.shelf.read(j.Tools.key()); native != nil {
		return native, nil
	}
	native, err := j.compile()
	if err != nil {
		return nil, err
	}
	if err := j.shelf.write(j.Tools.key(), native); err != nil {
		return native, fmt.Errorf("%w: %w", ErrNotKept, err)
	}
	return native, nil
}
