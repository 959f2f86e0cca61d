package offload

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"ferry/internal/core/event"
	"ferry/internal/device"
	"ferry/internal/device/image"
	"ferry/internal/device/jit"
	"ferry/internal/host/spin"
)

// compilation is a library's bitcode on its way to the devices of one architecture.
type compilation struct {
	plan    func() (*jit.Job, error)
	compile func() error
	native  atomic.Pointer[image.Image]
}

// BitcodeError says that a library's bitcode was not compiled for a device, or that the result was not kept.
type BitcodeError struct {
	Library, Arch string
	Err           error
}

func (e *BitcodeError) Error() string {
	return fmt.Sprintf("compiling the bitcode of %s for %s: %v", e.Library, e.Arch, e.Err)
}
func (e *BitcodeError) Unwrap() error { return e.Err }

// compilationFor returns nil if the library has a native image for the device, or no bitcode that suits it.
func (r *Runtime) compilationFor(backEnd device.Device, l *Library) *compilation {
	arch := backEnd.Info().Arch
	bitcode := jit.Choose(l.Images, arch)
	if bitcode == nil || slices.ContainsFunc(l.Images, backEnd.Runs) {
		return nil
	}
	c := &compilation{plan: sync.OnceValues(func() (*jit.Job, error) { return r.compiler.Plan(bitcode, arch) })}
	c.compile = sync.OnceValue(func() error {
		job, err := c.plan()
		if err != nil {
			return nil // the library's regions say so, if they are reached
		}
		native, err := job.Run()
		if err != nil {
			err = &BitcodeError{l.Path, jit.Processor(arch), err}
		}
		if native == nil {
			return err
		}
		if c.native.Store(native); err != nil {
			r.host.Warn(err)
		}
		return nil
	})
	shared, _ := l.bitcode.LoadOrStore(arch, c)
	return shared.(*compilation)
}

// canRun reports whether a library has code for a device, and compiles nothing. It adds to cause what bitcode lacks.
func (r *Runtime) canRun(backEnd device.Device, l *Library, cause *NoDeviceError) bool {
	c := r.compilationFor(backEnd, l)
	if c == nil {
		return slices.ContainsFunc(l.Images, backEnd.Runs)
	}
	_, err := c.plan()
	lack := &BitcodeError{l.Path, jit.Processor(backEnd.Info().Arch), err}
	if err != nil && !slices.ContainsFunc(cause.Uncompiled, func(e *BitcodeError) bool { return e.Error() == lack.Error() }) {
		cause.Uncompiled = append(cause.Uncompiled, lack)
	}
	return err == nil
}

// CanRun reports whether a library has an image for the device, or bitcode that can become one.
func (d *Device) CanRun(l *Library) bool { return d.runtime.canRun(d.BackEnd, l, new(NoDeviceError)) }

// WithCompiled returns the library's images, and then those that have been compiled from its bitcode.
func (l *Library) WithCompiled() []*image.Image {
	images := slices.Clip(l.Images)
	for _, c := range l.bitcode.Range {
		if native := c.(*compilation).native.Load(); native != nil {
			images = append(images, native)
		}
	}
	return images
}

// compileBitcode comes before any of the libraries is loaded, since their images may need each other.
func (d *Device) compileBitcode(libraries []*Library) error {
	for _, l := range libraries {
		if c := d.runtime.compilationFor(d.BackEnd, l); c != nil && c.native.Load() == nil {
			began := spin.Now()
			err := c.compile()
			if spentStarting(event.Loading, d.Number, began); err != nil {
				return err
			}
		}
	}
	return nil
}

// imageOf returns the image that the device loads for a library, or nil.
func (d *Device) imageOf(l *Library) *image.Image {
	if at := slices.IndexFunc(l.Images, d.BackEnd.Runs); at >= 0 {
		return l.Images[at]
	}
	if c, found := l.bitcode.Load(d.Info.Arch); found {
		return c.(*compilation).native.Load()
	}
	return nil
}
