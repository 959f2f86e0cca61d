package openacc

import (
	"ferry/internal/core/addr"
	"ferry/internal/core/offload"
	"ferry/internal/core/request"
)

// list is a directive's data clauses as items for the present table.
type list struct {
	items       []request.Item
	attachments int
	zeroed      []request.Item // Those with the zero modifier that are not yet present.
}

func (l *list) reset() { l.items, l.attachments, l.zeroed = l.items[:0], 0, l.zeroed[:0] }

var mapTypes = [...]request.MapType{
	Copy: request.To | request.From, CopyIn: request.To, CopyOut: request.From, Present: request.Present, NoCreate: request.Present,
	UpdateSelf: request.From, UpdateDevice: request.To,
}

// lower adds the items of a directive of the given kind.
func (t *Thread) lower(l *list, d *offload.Device, kind Kind, flags Flags, items []Item) {
	var common request.MapType
	switch {
	case kind == Data || kind == Compute:
		common = request.Hold
	case kind == Update && flags&IfPresent == 0:
		common = request.Present
	case flags&Finalize != 0:
		common = request.Delete
	}
	for i := range items {
		// A null pointer maps nothing, and the translator turns an implicit item off by giving it no address.
		if item := &items[i]; item.Action < Private && item.Flags&Inferred == 0 && item.Address != 0 {
			t.lowerItem(l, d, kind, item, common)
		}
	}
}

func (t *Thread) lowerItem(l *list, d *offload.Device, kind Kind, item *Item, common request.MapType) {
	model := request.Item{Base: item.Address, Begin: item.Address, Size: item.Size, Type: common | mapTypes[item.Action], Name: item.Name}
	if item.Flags&Implicit != 0 {
		model.Type |= request.Implicit
	}
	first := len(l.items)
	switch {
	case item.Flags&Described != 0:
		l.described(model, item, kind == Update)
	case item.Action == Attach || item.Action == Detach:
		l.attach(model, item.Address, addr.PointerSize, *addr.At[addr.Host](item.Address))
	case item.Rank > 0:
		l.section(model, item.Pointer, addr.Array[Range](item.Ranges, item.Rank), kind == Update)
	case item.Flags&IsPointer != 0 && model.Type.Has(request.Present) && kind != Update && !t.isPresent(d, &model):
		// Other compilers take present(p) to be about what p points to.
		if target := *addr.At[addr.Host](item.Address); target != 0 {
			model.Base, model.Begin, model.Size = target, target, 0
			l.items = append(l.items, model)
		}
	default:
		l.items = append(l.items, model)
	}
	if item.Action != NoCreate && item.Flags&Zero == 0 {
		return
	}
	kept := l.items[:first]
	for _, piece := range l.items[first:] {
		absent := !piece.Type.Has(request.Attach) && !t.isPresent(d, &piece)
		if absent && item.Action == NoCreate {
			continue
		}
		if kept = append(kept, piece); absent && kind != Exit && !piece.Type.Has(request.To) {
			l.zeroed = append(l.zeroed, piece)
		}
	}
	l.items = kept
}

func (t *Thread) isPresent(d *offload.Device, item *request.Item) bool {
	address, _ := t.offload.Find(d, item.Begin, item.Size) // The device is already prepared.
	return address != 0
}

// attach adds an attach or detach action for a pointer to target. size is that of the pointer, or of the descriptor that it starts.
func (l *list) attach(model request.Item, pointer addr.Host, size uintptr, target addr.Host) {
	l.attachments++
	l.items = append(l.items, request.Item{
		Base: pointer, Begin: target, Size: size, Type: request.Attach | request.Always | request.Counting | model.Type&request.Delete, Name: model.Name,
	})
}

// section adds a section of the array at model.Base. If a dimension's elements are pointers, it adds
// them, and then the rest of the section for each.
func (l *list) section(model request.Item, pointer addr.Host, ranges []Range, update bool) {
	rank := 1
	for rank < len(ranges) && ranges[rank-1].ElementIsPointer == 0 {
		rank++
	}
	own, rest := ranges[:rank], ranges[rank:]
	whole, last := model, addr.Host(0)
	for _, r := range own {
		if r.Length <= 0 {
			if whole.Size = uintptr(r.Length) * r.ElementSize; r.Length < 0 {
				l.items = append(l.items, whole) // The table reports it.
			}
			return
		}
		whole.Begin += addr.Host(uintptr(r.Lower) * r.ElementSize)
		last += addr.Host(uintptr(r.Length-1) * r.ElementSize)
	}
	whole.Size = uintptr(last) + own[rank-1].ElementSize
	if pointer != 0 && !update {
		l.attach(model, pointer, addr.PointerSize, whole.Begin)
	}
	switch {
	case len(rest) == 0 && isContiguous(own):
		l.items = append(l.items, whole)
		return
	case !update:
		// The pointers to rows go in, so that a null one stays null, and never come back.
		if whole.Type &^= request.To | request.From; len(rest) > 0 {
			whole.Type |= request.To
		}
		l.items = append(l.items, whole)
	}
	eachRun(model.Base, own, func(begin addr.Host, size uintptr) {
		piece := model
		if len(rest) == 0 {
			piece.Begin, piece.Size = begin, size
			l.items = append(l.items, piece)
			return
		}
		for slot := begin; slot < begin+addr.Host(size); slot += addr.PointerSize {
			if row := *addr.At[addr.Host](slot); row != 0 {
				piece.Base, piece.Begin = row, row
				l.section(piece, slot, rest, update)
			}
		}
	})
}

func isContiguous(ranges []Range) bool {
	for len(ranges) > 1 && ranges[0].Length == 1 {
		ranges = ranges[1:]
	}
	for i := 1; i < len(ranges); i++ {
		if uintptr(ranges[i].Length)*ranges[i].ElementSize != ranges[i-1].ElementSize {
			return false
		}
	}
	return true
}

// eachRun visits the contiguous parts of a section of an array of arrays.
func eachRun(array addr.Host, ranges []Range, visit func(begin addr.Host, size uintptr)) {
	r := ranges[0]
	begin := array + addr.Host(uintptr(r.Lower)*r.ElementSize)
	if len(ranges) == 1 {
		visit(begin, uintptr(r.Length)*r.ElementSize)
		return
	}
	for i := range r.Length {
		eachRun(begin+addr.Host(uintptr(i)*r.ElementSize), ranges[1:], visit)
	}
}
