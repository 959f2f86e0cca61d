package memory

import (
	"ferry/internal/core/addr"
	"ferry/internal/device"
)

const (
	// BulkBytes is the size past which a batch goes through the pipeline, which makes its caller wait.
	BulkBytes = largestSlot
	// askIfPinned is the size from which staging costs more than asking the driver.
	askIfPinned = 32 << 10
)

// Mover copies batches to and from one device.
type Mover struct {
	pinner      device.Pinner // nil if the device cannot pin
	staging     *Pool         // nil if the device needs no staging
	stagingRoom uintptr
	pipeline    pipeline
}

// NewMover returns a mover that pins about pinnedLimit bytes at most, half of them for the
// pipeline, and stages with at most threads threads.
func NewMover(d device.Device, pinnedLimit uintptr, threads int) *Mover {
	m := &Mover{}
	if d.Info().Staged {
		m.pinner, _ = d.(device.Pinner)
		m.stagingRoom = pinnedLimit / 2
		m.staging = NewPool(d, device.Pinned, m.stagingRoom/2)
		m.pipeline.init(d, pinnedLimit/2, threads)
	}
	return m
}

// Send enqueues the batch's copies to the device. Call Complete once q has finished them.
func (m *Mover) Send(q device.Queue, b *Batch) error { return m.start(q, b, false) }

// Fetch enqueues the batch's copies to the host. Call Complete once q has finished them.
func (m *Mover) Fetch(q device.Queue, b *Batch) error { return m.start(q, b, true) }

// Occupies reports whether Send or Fetch might return only when the copies are done, as it does for a
// batch that is large, or when staging memory is used up.
func (m *Mover) Occupies(b *Batch) bool {
	return len(b.Segments) > 0 && (b.stagingBound() > BulkBytes || m.staging != nil && m.staging.Held() > m.stagingRoom)
}

// ReadsAtOnce reports whether Send will have read the batch's host memory when it returns, without a wait.
func (m *Mover) ReadsAtOnce(b *Batch) bool {
	for i := range b.Segments {
		if s := &b.Segments[i]; !b.isInPinned(s) && !m.stages(s) {
			return false
		}
	}
	return !m.Occupies(b)
}

func (m *Mover) stages(s *Segment) bool {
	return m.staging != nil && (s.Size < askIfPinned || m.pinner == nil || !m.pinner.IsPinned(s.Host, s.Size))
}

// Complete delivers what was fetched, and empties the batch.
func (m *Mover) Complete(b *Batch) error {
	if b.staging.Slab != nil && b.fetching {
		b.exchange(b.runs, addr.Host(b.staging.Address), true)
	}
	for _, s := range b.fromPinned {
		deliver(s.Host, addr.Host(s.Device), s.Size)
	}
	return m.Abandon(b)
}

// Abandon empties a batch whose queue has failed.
func (m *Mover) Abandon(b *Batch) error {
	staging := b.staging
	b.Segments, b.fromPinned, b.Pinned, b.staging, b.captures = b.Segments[:0], b.fromPinned[:0], Range{}, Block{}, nil
	return staging.Release()
}

func (m *Mover) start(q device.Queue, b *Batch, toHost bool) error {
	b.fetching = toHost
	for _, c := range b.captures {
		b.Segments[c.segment].Host = addr.Of(&c.bytes[0])
	}
	if err := m.copyDirect(q, b); err != nil || len(b.Segments) == 0 {
		return err
	}
	b.order()
	size := b.layOut(BulkBytes)
	if b.pieceCount() > 1 || m.staging.Held() > m.stagingRoom {
		if err := device.Await(q); err != nil {
			return err
		}
		return m.pipeline.move(b)
	}
	var err error
	if b.staging, err = m.staging.Take(size, MaxAlignment, 1); err != nil {
		return err
	}
	buffer := addr.Host(b.staging.Address)
	if !toHost {
		b.exchange(b.runs, buffer, false)
	}
	return enqueue(q, b.runs, buffer, toHost)
}

// copyDirect enqueues the segments that need no staging, and leaves the others in the batch.
func (m *Mover) copyDirect(q device.Queue, b *Batch) error {
	staged := 0
	for i := range b.Segments {
		switch s := &b.Segments[i]; {
		case b.isInPinned(s) && b.fetching:
			b.fromPinned = append(b.fromPinned, *s)
		case b.isInPinned(s):
			copy(addr.Host(s.Device).Bytes(s.Size), s.Host.Bytes(s.Size))
		case m.stages(s):
			if staged != i {
				b.Segments[staged] = *s
			}
			staged++
		default:
			if err := copyOne(q, s.Device, s.Host, s.Size, b.fetching); err != nil {
				return err
			}
		}
	}
	b.Segments = b.Segments[:staged]
	return nil
}

func enqueue(q device.Queue, runs []run, buffer addr.Host, toHost bool) error {
	for _, r := range runs {
		if err := copyOne(q, r.device, buffer+addr.Host(r.offset), r.size, toHost); err != nil {
			return err
		}
	}
	return nil
}

func copyOne(q device.Queue, onDevice addr.Device, onHost addr.Host, size uintptr, toHost bool) error {
	if toHost {
		return q.CopyOut(onHost, onDevice, size)
	}
	return q.CopyIn(onDevice, onHost, size)
}
