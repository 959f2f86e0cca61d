package offload

import (
	"cmp"
	"runtime"

	"ferry/internal/core/addr"
	"ferry/internal/core/event"
	"ferry/internal/core/memory"
	"ferry/internal/device"
)

// Span is one contiguous part of a copy. Each address is its own side's: a device's or the host's.
type Span struct {
	To, From, Size uintptr
}

// relayBytes is how much of a copy between two devices is on the host at once.
const relayBytes = 32 << 20

// Copy copies spans from one device to another. A nil device is the host.
func (t *Thread) Copy(to, from *Device, spans []Span) error {
	switch {
	case to == nil && from == nil:
		err := t.Order.Wait()
		for _, s := range spans {
			copy(addr.Host(s.To).Bytes(s.Size), addr.Host(s.From).Bytes(s.Size))
		}
		return err
	case to != nil && from != nil:
		return t.copyOnDevices(to, from, spans)
	}
	return t.routine(cmp.Or(to, from), func(op *operation) {
		for _, s := range spans {
			if from == nil && s.Size > 0 {
				op.in.Segments = append(op.in.Segments, memory.Segment{Device: addr.Device(s.To), Host: addr.Host(s.From), Size: s.Size})
			} else if s.Size > 0 { // the spans are parts of one array, so its gaps can be read
				op.out.Segments = append(op.out.Segments, memory.Segment{
					Device: addr.Device(s.From), Host: addr.Host(s.To), Size: s.Size, Group: addr.Device(spans[0].From),
				})
			}
		}
	})
}

func (t *Thread) copyOnDevices(to, from *Device, spans []Span) error {
	copyOne := device.Queue.CopyWithin
	if to != from {
		copier, can := to.BackEnd.(device.PeerCopier)
		if !can || !copier.IsPeer(from.BackEnd) {
			return t.relay(to, from, spans)
		}
		if err := cmp.Or(from.open(), from.catchUp()); err != nil {
			return t.blame(event.Routine, 0, from, err)
		}
		copyOne = func(q device.Queue, here, there addr.Device, size uintptr) error {
			return copier.CopyFromPeer(q, here, from.BackEnd, there, size)
		}
	}
	return t.routine(to, func(op *operation) {
		op.moves = op.moves[:0]
		for _, s := range spans {
			op.moves = append(op.moves, event.Move{To: addr.Device(s.To), From: addr.Device(s.From), Size: s.Size, Source: from.Number})
		}
		op.direct = func(q device.Queue) (err error) {
			for _, m := range op.moves {
				err = cmp.Or(err, copyOne(q, m.To, m.From, m.Size))
			}
			return err
		}
	})
}

// SendValue copies host memory to a device, or within the host if that is nil. Even under an Order, it
// reads the memory before it returns.
func (t *Thread) SendValue(to *Device, s Span) error {
	if to == nil {
		return t.Copy(nil, nil, []Span{s})
	}
	return t.routine(to, func(op *operation) {
		op.in.Segments = append(op.in.Segments, memory.Segment{Device: addr.Device(s.To), Host: addr.Host(s.From), Size: s.Size})
		op.effects.values = append(op.effects.values, rangeOf(&op.in.Segments[0]))
	})
}

// relay copies between devices that are no peers through the host, and waits.
func (t *Thread) relay(to, from *Device, spans []Span) error {
	order := t.Order
	t.Order = nil
	defer func() { t.Order = order }()
	err := order.Wait()
	var buffer []byte
	for _, s := range spans {
		for done := uintptr(0); done < s.Size && err == nil; done += relayBytes {
			size := min(s.Size-done, relayBytes)
			if uintptr(len(buffer)) < size {
				buffer = make([]byte, size)
			}
			middle := uintptr(addr.Of(&buffer[0]))
			if err = t.Copy(nil, from, []Span{{middle, s.From + done, size}}); err == nil {
				err = t.Copy(to, nil, []Span{{s.To + done, middle, size}})
			}
		}
	}
	runtime.KeepAlive(buffer)
	return err
}

// Fill sets size bytes of a device, or of the host if it is nil.
func (t *Thread) Fill(d *Device, address uintptr, value byte, size uintptr) error {
	if d == nil {
		err := t.Order.Wait()
		bytes := addr.Host(address).Bytes(size)
		for i := range bytes {
			bytes[i] = value
		}
		return err
	}
	return t.routine(d, func(op *operation) {
		op.moves = append(op.moves[:0], event.Move{To: addr.Device(address), Size: size})
		op.direct = func(q device.Queue) error { return q.Fill(addr.Device(address), value, size) }
	})
}

func (t *Thread) routine(d *Device, describe func(*operation)) error {
	if err := d.open(); err != nil {
		return t.blame(event.Routine, 0, d, err)
	}
	op := t.begin(d, event.Routine, 0)
	describe(op)
	return t.run(op)
}

// Side is one array of a rectangular copy, in elements.
type Side struct {
	Address             uintptr
	Offsets, Dimensions []uintptr
}

// Rectangle returns the spans of a copy of volume elements between two arrays, joined where they
// touch on both sides. It returns false if the volume does not fit in one of them.
func Rectangle(to, from Side, element uintptr, volume []uintptr) ([]Span, bool) {
	for axis, count := range volume {
		for _, side := range []Side{to, from} {
			if count > side.Dimensions[axis] || side.Offsets[axis] > side.Dimensions[axis]-count {
				return nil, false
			}
		}
	}
	var spans []Span
	var walk func(axis int, toIndex, fromIndex uintptr)
	walk = func(axis int, toIndex, fromIndex uintptr) {
		toIndex, fromIndex = toIndex*to.Dimensions[axis]+to.Offsets[axis], fromIndex*from.Dimensions[axis]+from.Offsets[axis]
		if axis < len(volume)-1 {
			for i := range volume[axis] {
				walk(axis+1, toIndex+i, fromIndex+i)
			}
			return
		}
		row := Span{to.Address + toIndex*element, from.Address + fromIndex*element, volume[axis] * element}
		if n := len(spans) - 1; n >= 0 && spans[n].To+spans[n].Size == row.To && spans[n].From+spans[n].Size == row.From {
			spans[n].Size += row.Size
		} else {
			spans = append(spans, row)
		}
	}
	walk(0, 0, 0)
	return spans, true
}
