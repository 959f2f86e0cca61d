package mapping

import (
	"ferry/internal/core/addr"
	"ferry/internal/core/request"
)

// Enter begins a construct (OpenMP 5.2, section 5.8.3): it finds or creates an entry for each item
// and raises each entry's count once. On an error the table is as it was. Otherwise the caller
// allocates p.Fresh and goes on to Transfers, or calls Abort.
func (t *Table) Enter(p *Plan) error { return t.persist(p, (*Table).enter) }

func (t *Table) enter(p *Plan) error {
	err := t.placeItems(p)
	if err == nil {
		err = t.resolvePointers(p)
	}
	if err != nil {
		for i := range p.uses {
			if u := &p.uses[i]; u.is(fresh) {
				t.unlist(u.entry)
				t.recycle(u.entry)
			}
		}
		return err
	}
	p.claim()
	return nil
}

// occupies reports whether the item asks for storage, as opposed to referring to some.
func occupies(item *request.Item) bool {
	return item.Size > 0 && !item.Type.Has(request.Literal|request.Attach|request.Expanded|request.Private)
}

// hasImpossibleRange reports whether the item's range runs backwards. A value has no range, and nor
// has the target of a pointer that is only attached: either may be any number.
func hasImpossibleRange(item *request.Item) bool {
	return !item.Type.Has(request.Literal|request.Attach) && (int64(item.Size) < 0 || item.End() < item.Begin)
}

// placeItems gives storage to the items that ask for it.
func (t *Table) placeItems(p *Plan) error {
	merged := false
	for i := range p.Items {
		item := &p.Items[i]
		p.slots[i] = absent
		switch {
		case hasImpossibleRange(item):
			return &SizeError{Wanted: *item}
		case item.Type.Has(request.Private) && !item.Type.Has(request.Literal):
			p.slots[i] = t.createPrivate(p, item)
		case occupies(item):
			slot, grew, err := t.place(p, item)
			if err != nil {
				return err
			}
			p.slots[i], merged = slot, merged || grew
		}
	}
	if merged {
		p.followMerges()
	}
	return nil
}

func (t *Table) createPrivate(p *Plan, item *request.Item) int32 {
	begin := item.Begin
	if item.Type.Has(request.Attach) {
		begin = item.Base
	}
	return t.create(p, begin, begin+addr.Host(max(item.Size, 1)), item.Base, item.Name, private)
}

func (t *Table) create(p *Plan, begin, end, origin addr.Host, name request.Name, lifetime Lifetime) int32 {
	e := t.newEntry(begin, end, lifetime)
	e.Origin, e.Name, e.Site = origin, name, p.Site
	e.visit, e.use = t.clock, int32(len(p.uses))
	p.uses = append(p.uses, use{entry: e, flags: fresh})
	return e.use
}

func (t *Table) place(p *Plan, item *request.Item) (slot int32, grew bool, err error) {
	slot = p.recent
	if !p.isRecent(item.Begin, item.End()) {
		if slot, grew, err = t.findOrCreate(p, item); slot == absent || err != nil {
			return absent, false, err
		}
	}
	u := &p.uses[slot]
	if u.is(fresh) && item.Type.Has(request.Present) {
		return absent, false, t.notPresent(item)
	}
	u.count(item.Type)
	if item.Type.Has(request.Always) && item.Type.Has(request.To|request.From) {
		u.flags |= copies
	}
	// A mapper goes back and forth between an array and its pointees; the array is what recurs.
	if grew || !item.Type.Has(request.PointerAndObject) {
		p.recent = slot
	}
	return slot, grew, nil
}

func (t *Table) findOrCreate(p *Plan, item *request.Item) (slot int32, grew bool, err error) {
	e := t.overlapping(item.Begin, item.End())
	if e == nil {
		if t.staysOnHost(item) {
			return absent, false, nil
		}
		return t.create(p, item.Begin, item.End(), item.Origin(), item.Name, Counted), false, nil
	}
	if slot, err = t.useOf(p, e); err != nil || e.contains(item.Begin, item.End()) {
		return slot, false, err
	}
	for next := e; next != nil; next = t.overlapping(next.End, item.End()) {
		if slot, err = t.useOf(p, next); err != nil {
			return absent, false, err
		}
		switch {
		case p.uses[slot].is(fresh):
		case item.Type.Has(request.Present):
			return absent, false, &NotPresentError{Wanted: *item, Part: next.Mapping}
		case item.Type.Has(request.Implicit): // only the part that is present is mapped (section 5.8.3)
			return slot, false, nil
		default:
			return absent, false, &OverlapError{Wanted: *item, Existing: next.Mapping}
		}
		if next.End >= item.End() {
			break
		}
	}
	t.grow(p, e, item)
	return e.use, true, nil
}

// grow makes one entry of an item and the entries that the same construct created inside it, so
// that the order of clauses does not matter.
func (t *Table) grow(p *Plan, e *entry, item *request.Item) {
	t.entries.remove(e.End)
	e.Begin, e.End, e.Origin = min(e.Begin, item.Begin), max(e.End, item.End()), min(e.Origin, item.Origin())
	for other := t.overlapping(e.Begin, e.End); other != nil; other = t.overlapping(e.Begin, e.End) {
		e.End = max(e.End, other.End)
		p.uses[e.use].flags |= p.uses[other.use].flags
		p.uses[other.use] = use{into: e.use}
		t.unlist(other)
		t.recycle(other)
	}
	t.entries.insert(e.End, listing{e.Begin, e})
}

// followMerges points each item at the entry that its own was merged into, and closes the gaps.
func (p *Plan) followMerges() {
	targets := make([]*entry, len(p.slots))
	for i, slot := range p.slots {
		for slot != absent && p.uses[slot].entry == nil {
			slot = p.uses[slot].into
		}
		if slot != absent {
			targets[i] = p.uses[slot].entry
		}
	}
	kept := p.uses[:0]
	for _, u := range p.uses {
		if u.entry != nil {
			u.entry.use = int32(len(kept))
			kept = append(kept, u)
		}
	}
	p.uses, p.recent = kept, absent
	for i, e := range targets {
		if e != nil {
			p.slots[i] = e.use
		}
	}
}

// claim applies a plan that nothing blocks.
func (p *Plan) claim() {
	closed := p.ticket()
	for i := range p.uses {
		u := &p.uses[i]
		if p.Kernel && p.Eager && u.is(countsDynamic|countsHeld) && !u.is(fresh) {
			u.flags = u.flags&^(countsDynamic|countsHeld) | borrows
		}
		if u.recount(+1); u.is(fresh | attaches) {
			u.entry.transit = closed
		}
		if u.is(fresh) {
			p.Fresh = append(p.Fresh, &u.entry.Mapping)
		} else if u.is(copies | attaches) {
			p.shares = true
		}
	}
	for i := range p.recounts {
		p.recount(&p.recounts[i])
	}
	if p.Kernel || p.shares || p.Task != nil && len(p.Fresh) > 0 {
		p.pin()
	}
}

func (u *use) recount(change int32) {
	if e := u.entry; u.is(countsHeld) {
		e.held = max(e.held+change, 0)
	}
	if e := u.entry; u.is(countsDynamic) && e.isCounted() {
		e.dynamic = max(e.dynamic+change, 0)
	}
	if e := u.entry; u.is(borrows) {
		e.borrowed = max(e.borrowed+change, 0)
	}
}

func (p *Plan) pin() {
	p.pinned = true
	for i := range p.uses {
		u := &p.uses[i]
		u.entry.pins++
		if u.is(copies) {
			u.entry.copiers++
		}
	}
}
