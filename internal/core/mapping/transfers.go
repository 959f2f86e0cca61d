package mapping

import (
	"ferry/internal/core/addr"
	"ferry/internal/core/memory"
	"ferry/internal/core/request"
)

// Transfers follows Enter and the allocation of p.Fresh. It attaches the plan's pointers and adds
// to in what must reach the device. For a kernel it adds to out what is already certain to come
// back.
func (t *Table) Transfers(p *Plan, in, out *memory.Batch) {
	leads := p.Task != nil && !p.Kernel && p.pinned
	if p.shares || leads {
		t.lock.Lock()
		defer t.lock.Unlock()
	}
	if leads {
		p.gate.filler, p.gate.filling = p.Task, p.ticket()
	}
	for i := range p.links {
		p.applyLink(&p.links[i], in)
	}
	for u, item := range p.moving {
		if item.Type.Has(request.To) && (u.is(fresh) || item.Type.Has(request.Always) && u.is(copies)) {
			u.appendSegments(in, item, u.inboundGroup())
		}
		if p.Kernel && p.returnsEarly(u, item) {
			u.appendSegments(out, item, u.outboundGroup())
		}
	}
}

// moving yields the items that can be copied, and their uses. Pointees come last, so that a deep
// copy's segments are a few ascending runs.
func (p *Plan) moving(yield func(*use, *request.Item) bool) {
	for _, pointees := range [...]bool{false, true} {
		for i := range p.Items {
			item := &p.Items[i]
			if item.Type.Has(request.PointerAndObject) == pointees && p.slots[i] != absent && moves(item) && !yield(&p.uses[p.slots[i]], item) {
				return
			}
		}
	}
}

func moves(item *request.Item) bool {
	return item.Size > 0 && item.Type.Has(request.To|request.From) && !item.Type.Has(request.Literal|request.Attach|request.Expanded)
}

func (p *Plan) returnsEarly(u *use, item *request.Item) bool {
	return item.Type.Has(request.From) && (item.Type.Has(request.Always) && u.is(copies) || p.Exclusive && u.is(fresh))
}

func (p *Plan) applyLink(l *link, in *memory.Batch) {
	holder := &p.uses[l.holder]
	plain := memory.Segment{Device: holder.entry.Translate(l.pointer), Host: l.pointer, Group: holder.inboundGroup()}
	plain.Size = min(max(l.size, addr.PointerSize), uintptr(holder.entry.End-l.pointer))
	if l.pointee != absent {
		l.value = p.uses[l.pointee].entry.Translate(l.origin)
		holder.entry.attach(l.pointer, l.value)
		in.Segments = append(in.Segments,
			memory.Segment{Device: plain.Device, Host: addr.Of(&l.value), Size: addr.PointerSize, Group: plain.Group})
		plain.Device, plain.Host, plain.Size = plain.Device+addr.PointerSize, plain.Host+addr.PointerSize, plain.Size-addr.PointerSize
	}
	if l.counts || l.restores {
		p.recount(l)
	}
	if plain.Size > 0 {
		in.Segments = append(in.Segments, plain)
	}
}

// inboundGroup allows writes between segments only in a block that this construct has just taken.
func (u *use) inboundGroup() addr.Device {
	if !u.is(fresh) || u.entry.Slab == nil {
		return 0
	}
	return u.entry.Block().Start()
}

// outboundGroup allows reads between segments anywhere in one allocation.
func (u *use) outboundGroup() addr.Device {
	if slab := u.entry.Slab; slab != nil {
		return slab.Base()
	}
	return u.entry.Device
}

// appendSegments adds the part of the item that is in the entry, less its attached pointers, which
// keep their own value on each side (OpenMP 5.2, section 5.8.3).
func (u *use) appendSegments(batch *memory.Batch, item *request.Item, group addr.Device) {
	e := u.entry
	for begin, end := max(item.Begin, e.Begin), min(item.End(), e.End); begin < end; {
		stop, resume := end, end
		if a := e.attachmentAfter(begin); a != nil && a.pointer < end {
			stop, resume = a.pointer, a.pointer+addr.PointerSize
		}
		if begin < stop {
			batch.Segments = append(batch.Segments,
				memory.Segment{Device: e.Translate(begin), Host: begin, Size: uintptr(stop - begin), Group: group, Name: item.Name})
		}
		begin = resume
	}
}

// Update plans a target update (OpenMP 5.2, section 13.9), which ignores items that are not
// present. The caller makes the copies and calls Finish.
func (t *Table) Update(p *Plan, in, out *memory.Batch) error {
	return t.persist(p, func(t *Table, p *Plan) error {
		if err := t.locateItems(p); err != nil {
			return err
		}
		for u, item := range p.moving {
			u.flags |= copies
			if item.Type.Has(request.To) {
				u.appendSegments(in, item, 0)
			}
			if item.Type.Has(request.From) {
				u.appendSegments(out, item, u.outboundGroup())
			}
		}
		p.pin()
		return nil
	})
}
