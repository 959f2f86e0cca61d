package check

// #include "shadow.h"
import "C"

import (
	"cmp"
	"sync"
	"sync/atomic"
	"time"

	"ferry/internal/core/addr"
	"ferry/internal/device"
	"ferry/internal/device/isolated"
	"ferry/internal/host/rescue"
)

// The values of a shadow byte, and what unfilled memory holds.
const (
	nothing  byte = C.SHADOW_NOTHING
	unfilled byte = C.SHADOW_UNFILLED
	stale    byte = C.SHADOW_STALE
	outdated byte = C.SHADOW_OUTDATED
	sound    byte = C.SHADOW_SOUND
	poison   byte = C.POISON
)

// checked is an isolated device whose memory has a shadow, and whose images look at it.
type checked struct {
	*isolated.Device
	checker *Checker

	loading                sync.Mutex  // keeps the numbers of two images' sites apart
	seesTeams, seesThreads atomic.Bool // some image asks for those numbers

	heap        heap
	modules     []*module
	running     []*step
	watch       watch
	written     written
	unused      []*unusedResult
	unusedByKey map[key]*unusedResult
}

func newChecked(c *Checker) *checked {
	return &checked{Device: isolated.New(), checker: c, unusedByKey: map[key]*unusedResult{}}
}

func (d *checked) Info() device.Info {
	info := d.Device.Info()
	info.Unpooled, info.Gangs, info.GangThreads = true, fewTeams, fewThreads
	return info
}

// glance is how often the findings of a kernel that is still running are reported.
const glance = 500 * time.Millisecond

func (d *checked) Open(config device.Config) error {
	if err := d.Device.Open(config); err != nil {
		return err
	}
	base, err := d.Reserve(heapBytes)
	if err != nil {
		return err
	}
	if err := d.startRunner(); err != nil {
		return err
	}
	d.heap.init(base)
	d.watch.init()
	d.checker.devices.Store(config.Number, d)
	d.checker.started()
	rescue.Go(func() {
		for range time.Tick(glance) {
			d.checker.state.Lock()
			d.checker.collectHost()
			d.collect()
			d.checker.state.Unlock()
		}
	})
	return nil
}

func lockSoon(lock *sync.Mutex) bool {
	for start := time.Now(); !lock.TryLock(); time.Sleep(time.Millisecond) {
		if time.Since(start) > 5*time.Second {
			return false
		}
	}
	return true
}

func (d *checked) bytes(address addr.Device, size uintptr) []byte {
	return d.View(address).Bytes(size)
}

func (d *checked) shadow(address addr.Device, size uintptr) []byte {
	return d.bytes(isolated.ShadowOf(address), size)
}

func fill(bytes []byte, value byte) {
	const run = 4096 // stays in the cache
	if len(bytes) > 0 {
		bytes[0] = value
	}
	for done := 1; done < len(bytes); {
		done += copy(bytes[done:], bytes[:min(done, run)])
	}
}

// margin lies on each side of memory that the host can reach too.
const margin = 4096

// Alloc leaves the shadow at nothing: the Mapped event that follows has the exact range.
func (d *checked) Alloc(space device.Space, size uintptr) (addr.Device, error) {
	d.checker.state.Lock()
	defer d.checker.state.Unlock()
	if size > d.Device.Info().Memory {
		return 0, device.ErrOutOfMemory
	}
	if space == device.Global {
		return d.heap.take(size)
	}
	address, err := d.Device.Alloc(space, size+2*margin)
	if err != nil {
		return 0, err
	}
	d.heap.addOutsider(&block{address: address + margin, size: size, hostReaches: true})
	return address + margin, nil
}

func (d *checked) Free(space device.Space, address addr.Device) error {
	d.checker.state.Lock()
	defer d.checker.state.Unlock()
	b := d.heap.nearest(address)
	d.dropMirrors(b)
	b.pointees = nil
	if space != device.Global {
		b.freed = true
		d.heap.removeOutsider(b)
		return cmp.Or(d.Discard(isolated.ShadowOf(address), b.size), d.Device.Free(space, address-margin))
	}
	if !d.heap.give(b) {
		clear(d.shadow(b.address, b.size))
		return nil
	}
	return cmp.Or(d.Discard(isolated.ShadowOf(b.address), b.size), d.Discard(b.address, b.size))
}
