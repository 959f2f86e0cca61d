package memory

import (
	"bytes"

	"ferry/internal/core/addr"
	"ferry/internal/core/request"
)

// widestGap is the most unwanted bytes worth copying to save one call into the driver.
const widestGap = 32 << 10

// Segment is one range to copy, in either direction.
type Segment struct {
	Device addr.Device
	Host   addr.Host
	Size   uintptr
	// Group is the same, and not 0, for segments that may be copied together with the device bytes
	// between them.
	Group addr.Device
	Name  request.Name // for listeners; 0 for an attached pointer's value
}

func (s *Segment) end() addr.Device { return s.Device + addr.Device(s.Size) }

// Batch is the copies of one construct in one direction. Segments that overlap on the device
// must agree on the host. It can be used again after Mover.Complete.
type Batch struct {
	Segments []Segment
	// Pinned is device addresses that are the host's own pinned memory, which the host copies itself.
	Pinned Range

	fromPinned, merged []Segment
	runs               []run
	pieces             []int // where each staging buffer's runs start, and then len(runs)
	staging            Block
	fetching           bool
	captures           []capture
}

// capture is the bytes that a segment had when Capture was called.
type capture struct {
	segment int
	bytes   []byte
}

// Range is a range of device addresses.
type Range struct {
	Begin addr.Device
	Size  uintptr
}

// run is a range of the device that one call into the driver copies.
type run struct {
	device       addr.Device
	size, offset uintptr // offset is the run's place in its staging buffer
	first        int     // the first segment that it covers
}

func (b *Batch) isInPinned(s *Segment) bool { return uintptr(s.Device-b.Pinned.Begin) < b.Pinned.Size }

// Bytes returns the sum of the segments' sizes.
func (b *Batch) Bytes() uintptr {
	var total uintptr
	for i := range b.Segments {
		total += b.Segments[i].Size
	}
	return total
}

// Capture reads now the segments that it chooses, for a batch that is sent later.
func (b *Batch) Capture(chooses func(*Segment) bool) {
	b.order()
	for i := range b.Segments {
		if s := &b.Segments[i]; chooses(s) {
			b.captures = append(b.captures, capture{i, bytes.Clone(s.Host.Bytes(s.Size))})
		}
	}
}

// stagingBound returns at least the bytes that staging the batch would take.
func (b *Batch) stagingBound() uintptr {
	var joined uintptr
	first, last := ^addr.Device(0), addr.Device(0)
	for i := range b.Segments {
		s := &b.Segments[i]
		if joined += s.Size + smallestSlot; i > 0 && s.Group != 0 {
			joined += widestGap
		}
		first, last = min(first, s.Device), max(last, s.end())
	}
	return min(joined, uintptr(last-first)+uintptr(len(b.Segments))*smallestSlot) - min(joined, smallestSlot)
}

// layOut joins ordered segments into runs and deals the runs to buffers of pieceSize bytes. It
// returns the bytes that the last buffer needs.
func (b *Batch) layOut(pieceSize uintptr) uintptr {
	b.runs, b.pieces = b.runs[:0], append(b.pieces[:0], 0)
	var used uintptr
	for i := range b.Segments {
		segment := &b.Segments[i]
		at := segment.Device
		if i > 0 && joins(&b.Segments[i-1], segment) && used+uintptr(at-b.Segments[i-1].end()) < pieceSize {
			last := &b.runs[len(b.runs)-1]
			last.size = min(uintptr(segment.end()-last.device), pieceSize-last.offset)
			at, used = last.device+addr.Device(last.size), last.offset+last.size
		}
		for at < segment.end() {
			if used = roundUp(used, smallestSlot); used >= pieceSize {
				b.pieces, used = append(b.pieces, len(b.runs)), 0
			}
			size := min(uintptr(segment.end()-at), pieceSize-used)
			b.runs = append(b.runs, run{device: at, size: size, offset: used, first: i})
			at, used = at+addr.Device(size), used+size
		}
	}
	b.pieces = append(b.pieces, len(b.runs))
	return used
}

func joins(left, right *Segment) bool {
	return left.Group != 0 && left.Group == right.Group && right.Device-left.end() <= widestGap
}

func (b *Batch) pieceCount() int { return len(b.pieces) - 1 }

func (b *Batch) piece(i int) []run { return b.runs[b.pieces[i]:b.pieces[i+1]] }

// exchange copies between the program's memory and the staging buffer of some runs.
func (b *Batch) exchange(runs []run, buffer addr.Host, toHost bool) {
	for _, r := range runs {
		end := r.device + addr.Device(r.size)
		for i := r.first; i < len(b.Segments) && b.Segments[i].Device < end; i++ {
			segment := &b.Segments[i]
			from := max(segment.Device, r.device)
			size := uintptr(min(segment.end(), end) - from)
			host := segment.Host + addr.Host(from-segment.Device)
			staged := buffer + addr.Host(r.offset) + addr.Host(from-r.device)
			if toHost {
				deliver(host, staged, size)
			} else {
				copy(staged.Bytes(size), host.Bytes(size))
			}
		}
	}
}

// deliver copies into the program's memory.
func deliver(to, from addr.Host, size uintptr) {
	skipped := addr.Unchanged(to, from, size)
	copy(to.Bytes(size)[skipped:], from.Bytes(size)[skipped:])
}
