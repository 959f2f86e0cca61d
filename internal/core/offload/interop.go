package offload

import (
	"cmp"

	"ferry/internal/core/event"
	"ferry/internal/device"
)

// Interop is a device, and a queue of it, lent to a foreign library (OpenMP 5.2, section 14.1).
type Interop struct {
	Device *Device
	Native device.Native
	// Callbacks run once the queue's work is next known to be complete.
	Callbacks []func()

	queue *queue
}

// NewInterop opens a device for a foreign library. It always has a queue, since clang does not
// say when a program asks for both target and targetsync.
func (t *Thread) NewInterop(d *Device) (*Interop, error) {
	err := cmp.Or(d.open(), t.runtime.lend())
	q := d.interopQueues.Pop()
	if q == nil && err == nil {
		q, err = d.newQueue()
	}
	if err != nil {
		return nil, t.blame(event.Routine, 0, d, err)
	}
	return &Interop{Device: d, Native: q.Native(), queue: q}, nil
}

// Synchronize waits for the foreign work in the object's queue.
func (t *Thread) Synchronize(i *Interop) error {
	if err := device.Await(i.queue); err != nil {
		return t.blame(event.Routine, 0, i.Device, err)
	}
	callbacks := i.Callbacks
	i.Callbacks = nil
	for _, callback := range callbacks {
		callback()
	}
	return nil
}

// Destroy waits for the foreign work, and takes the queue back.
func (t *Thread) Destroy(i *Interop) error {
	err := t.Synchronize(i)
	i.Device.interopQueues.Push(i.queue)
	t.runtime.takeBack()
	return err
}
