package offload

import (
	"cmp"
	"slices"

	"ferry/internal/core/memory"
	"ferry/internal/device"
	"ferry/internal/device/image"
	"ferry/internal/device/jit"
	"ferry/internal/host/rescue"
)

// startEarly starts a GPU in the background, if it is the only one that the program can use. A driver
// takes over a tenth of a second to make a context, which a program spends reading its input anyway.
func (r *Runtime) startEarly(found []device.Device, images []*image.Image) {
	if !r.settings.EarlyStart || len(found) != 1 {
		return
	}
	if !slices.ContainsFunc(images, found[0].Runs) && jit.Choose(images, found[0].Info().Arch) == nil {
		return
	}
	if info := found[0].Info(); info.Driver == "" || r.NeedsUnifiedMemory() && !info.ReachesHost {
		return
	}
	r.lock.Lock()
	defer r.lock.Unlock()
	if r.early == nil && !r.isChoosing {
		d := newDevice(r, found[0])
		r.early, d.wasEarly = d, true
		aside := r.host.Aside()
		rescue.Go(func() { d.warmUp(aside) })
	}
}

// deviceOf returns the Device for a back end that has been chosen.
func (r *Runtime) deviceOf(backEnd device.Device) *Device {
	r.lock.Lock()
	defer r.lock.Unlock()
	if r.isChoosing = true; r.early != nil && r.early.BackEnd == backEnd {
		return r.early
	}
	return newDevice(r, backEnd)
}

// warmUp does what the first constructs would wait for, until one comes. It reports no failure, since
// that construct meets the same one.
func (d *Device) warmUp(aside func(step func() error) error) {
	if aside(d.wake) != nil || d.otherUsers.Exist() {
		return // another user of the driver may reset the device before the program offloads
	}
	steps := []func() error{d.warmQueue}
	for range memory.EarlyStagers {
		steps = append(steps, d.mover.AddStager)
	}
	for _, step := range steps {
		if d.isInUse.Load() || aside(step) != nil {
			return
		}
	}
}

// warmQueue makes a queue, and takes a word to the device in it.
func (d *Device) warmQueue() error {
	q, err := d.newQueue()
	if err != nil {
		return err
	}
	block, err := d.pool.Take(1, 1, 1)
	if err == nil {
		err = cmp.Or(writeValue(d, q.Queue, block.Address, []byte{0}), block.Release())
	}
	if err == nil {
		d.spareQueues.Push(q)
	}
	return err
}
