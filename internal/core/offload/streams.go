package offload

import (
	"cmp"
	"slices"

	"ferry/internal/core/event"
	"ferry/internal/core/memory"
	"ferry/internal/device"
	"ferry/internal/host/loader"
)

// libraries is the program's code that calls a device's driver by itself, as cuBLAS does.
type libraries struct {
	*loader.Users
	device.Sharer
}

// expose notes that the program is given an address of the device's, which it may pass to such a library.
func (d *Device) expose(slab *memory.Slab) {
	if slab.Expose(); d.pool.LookForOthers() && !d.hasExposed.Load() {
		d.hasExposed.Store(true)
	}
}

// MayServeLibraries reports whether the program has libraries that use the device, and an address to give them.
func (d *Device) MayServeLibraries() bool { return d.hasExposed.Load() }

// MakeCurrent directs the thread's calls of those libraries to the device.
func (t *Thread) MakeCurrent(d *Device) error {
	sharer, is := d.BackEnd.(device.Sharer)
	if !is {
		return nil
	}
	err := d.open()
	if err == nil {
		err = sharer.MakeCurrent()
	}
	return t.blame(event.Routine, 0, d, err)
}

// Stream is a line of work that the runtime shares with the program's libraries. They add to it unseen, so an
// operation is either in it or complete when its call returns.
type Stream struct {
	Handle  uintptr
	backEnd device.Streamer
	tasks   *taskQueue // nil if operations cannot go into it
}

// NewStream returns a stream that the device does not use yet. The device is a device.Streamer.
func (t *Thread) NewStream(d *Device) (*Stream, error) {
	handle, err := d.BackEnd.(device.Streamer).NewStream()
	if err != nil {
		return nil, t.blame(event.Routine, 0, d, err)
	}
	return d.StreamAt(handle), nil
}

// StreamAt returns the stream that the program knows by a handle. The device is an open device.Streamer.
func (d *Device) StreamAt(handle uintptr) *Stream {
	known, found := d.streams.Load(handle)
	if !found {
		s := &Stream{Handle: handle, backEnd: d.BackEnd.(device.Streamer)}
		if q := s.backEnd.QueueIn(handle); q != nil {
			s.tasks = &taskQueue{queue: &queue{Queue: q}, isShared: true}
		}
		known, _ = d.streams.LoadOrStore(handle, s)
	}
	return known.(*Stream)
}

// Poll reports whether the device has done all the work in the stream. A nil stream has none.
func (s *Stream) Poll() (bool, error) {
	if s == nil {
		return true, nil
	}
	return s.backEnd.IsIdle(s.Handle)
}

// Fence puts an empty operation in the stream of the thread's Order. What the libraries add later then follows the
// order's tasks, and whatever follows the order also follows what they have added so far.
func (t *Thread) Fence(d *Device) error {
	return cmp.Or(t.runtime.lend(), t.routine(d, func(op *operation) {
		op.moves, op.direct = op.moves[:0], func(device.Queue) error { return nil }
	}))
}

// needsHost reports whether a planned operation has work that the host does before or after the device's. Its place
// in a stream would not order that work.
func (op *operation) needsHost() bool {
	return len(op.out.Segments) > 0 || op.effects.creates || slices.ContainsFunc(op.effects.reads, op.device.mayReach)
}

func (d *Device) advanceStreams() {
	for _, s := range d.streams.Range {
		if tasks := s.(*Stream).tasks; tasks != nil {
			tasks.advance(nil)
		}
	}
}
