package openacc

import (
	"unsafe"

	"ferry/internal/core/addr"
	"ferry/internal/core/event"
	"ferry/internal/core/offload"
	"ferry/internal/core/request"
)

// descriptor is the start of flang's CFI_cdesc_t. A dimension for each of its rank follows it.
type descriptor struct {
	base        addr.Host
	elementSize uintptr
	_           int32
	rank        uint8
	_           [3]uint8
}

type dimension struct{ _, extent, stride int }

// mostDimensions is Fortran's limit.
const mostDimensions = 15

// described adds a Fortran variable or a section of one. One that is absent or has no elements maps nothing.
func (l *list) described(model request.Item, item *Item, update bool) {
	d := addr.At[descriptor](item.Address)
	if d.base == 0 {
		return
	}
	dimensions := addr.Array[dimension](item.Address+addr.Host(unsafe.Sizeof(*d)), int(d.rank))
	section := addr.Array[Range](item.Ranges, item.Rank)

	// As for a C array, the outermost dimension comes first. The last is the bytes of an element.
	var storage [mostDimensions + 1]Range
	ranges, first, isSized := storage[:len(dimensions)+1], d.base, true
	ranges[len(dimensions)] = Range{Length: int(d.elementSize), ElementSize: 1}
	for n, dim := range dimensions {
		r := Range{Length: dim.extent}
		if n < len(section) {
			r = section[n]
		}
		if first += addr.Host(r.Lower * dim.stride); dim.stride < 0 {
			first += addr.Host((r.Length - 1) * dim.stride)
		}
		if r.Length == 0 {
			return
		}
		isSized = isSized && r.Length > 0
		ranges[len(dimensions)-1-n] = Range{Length: r.Length, ElementSize: uintptr(max(dim.stride, -dim.stride))}
	}
	if item.Pointer != 0 && !update {
		l.attach(model, item.Pointer, unsafe.Sizeof(*d)+uintptr(len(dimensions))*unsafe.Sizeof(dimension{}), first)
	}
	switch model.Base, model.Begin, model.Size = first, first, 0; {
	case item.Action == Attach || item.Action == Detach:
	case !isSized: // An array of assumed size can only be looked up.
		l.items = append(l.items, model)
	default:
		l.section(model, 0, joinRuns(ranges), update)
	}
}

// joinRuns makes one dimension of the innermost ones that leave no gap, so that they are copied as one.
func joinRuns(ranges []Range) []Range {
	for n := len(ranges) - 1; n > 0 && (ranges[n-1].Length == 1 || ranges[n-1].ElementSize == uintptr(ranges[n].Length)); n-- {
		ranges[n-1] = Range{Length: ranges[n-1].Length * ranges[n].Length, ElementSize: 1}
		ranges = ranges[:n]
	}
	return ranges
}

// fetchScalars gives the host the device's value of each scalar that a construct asks about, if it has one.
func (t *Thread) fetchScalars(d *offload.Device, items []Item) error {
	var spans []offload.Span
	for _, item := range items {
		if item.Action != Fetch || d == nil {
			continue
		}
		if address, _ := t.offload.Find(d, item.Address, item.Size); address != 0 { // The device is already prepared.
			spans = append(spans, offload.Span{To: item.Storage, From: uintptr(address), Size: item.Size})
		}
	}
	for i := range spans {
		if err := t.offload.Copy(nil, d, spans[i:i+1]); err != nil {
			return err
		}
	}
	if spans == nil {
		return nil
	}
	if order := t.offload.Order; order != nil {
		t.announceWait(d, Waits{Queues: []Async{Async(order.Lane.Number)}}, event.Lane{})
	}
	return t.offload.Order.Wait()
}
