// Package testdevice is a back end for tests of the layers above the back ends. It takes every
// liberty that the device interface allows, and notes every one that its caller takes.
//
// Its queues do their work late, and interleave it in an order that a seed chooses. Its addresses
// mean nothing on the host and are never used twice. Its kernels are Go functions.
package testdevice

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"

	"ferry/internal/core/addr"
	"ferry/internal/device"
	"ferry/internal/device/image"
)

// ErrInjected is what the call that Options.FailAt names returns.
var ErrInjected = errors.New("an injected failure")

// Options chooses a device's behaviour.
type Options struct {
	Staged, Immediate, Unpooled bool // as in device.Info
	Memory                      uintptr
	Seed                        uint64
	FailAt                      int // the number of the call that fails, from 1; see Calls
}

// Device is a device.Device and a device.Pinner.
type Device struct {
	// Kernel runs each launch, as one step of the device.
	Kernel func(m Memory, args []uint64)

	options Options
	lock    sync.Mutex
	random  *rand.Rand
	calls   []string
	misuses []error
	blocks  []*block // by address
	next    addr.Device
	queues  []*queue
	markers int
	modules int
}

// New returns a device with 1 GiB, unless the options say otherwise.
func New(options Options) *Device {
	if options.Memory == 0 {
		options.Memory = 1 << 30
	}
	return &Device{options: options, random: rand.New(rand.NewPCG(options.Seed, 0)), next: firstAddress}
}

// Kind returns a back end that finds only this device.
func (d *Device) Kind() device.Kind {
	return device.Kind{Name: "test", Target: image.X86, Find: func() ([]device.Device, error) { return []device.Device{d}, nil }}
}

// Info describes the device.
func (d *Device) Info() device.Info {
	o := d.options
	return device.Info{Kind: "test", Name: "test device", Memory: o.Memory, Staged: o.Staged, UsesPinned: o.Staged, Immediate: o.Immediate, Unpooled: o.Unpooled}
}

// Runs accepts any image.
func (*Device) Runs(*image.Image) bool { return true }

// Open counts as a call.
func (d *Device) Open(device.Config) error {
	d.lock.Lock()
	defer d.lock.Unlock()
	return d.call("Open")
}

// call notes a call that can fail. The caller holds the lock.
func (d *Device) call(name string) error {
	if d.calls = append(d.calls, name); len(d.calls) == d.options.FailAt {
		return fmt.Errorf("%s: %w", name, ErrInjected)
	}
	return nil
}

func (d *Device) misuse(format string, args ...any) {
	d.misuses = append(d.misuses, fmt.Errorf(format, args...))
}

// Calls returns the names of the calls so far that can fail. A poll counts only when it has found work complete.
func (d *Device) Calls() []string {
	d.lock.Lock()
	defer d.lock.Unlock()
	return d.calls
}

// Misuse returns what callers have done that a real device would not forgive, or nil.
func (d *Device) Misuse() error {
	d.lock.Lock()
	defer d.lock.Unlock()
	return errors.Join(d.misuses...)
}

// Usage is what callers hold of a device.
type Usage struct {
	Global, Pinned         uintptr // bytes
	Markers, Modules, Work int
}

// Usage returns what callers hold now.
func (d *Device) Usage() Usage {
	d.lock.Lock()
	defer d.lock.Unlock()
	u := Usage{Global: d.used(device.Global), Pinned: d.used(device.Pinned), Markers: d.markers, Modules: d.modules}
	for _, q := range d.queues {
		u.Work += len(q.work)
	}
	return u
}
