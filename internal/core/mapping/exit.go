package mapping

import (
	"slices"

	"ferry/internal/core/addr"
	"ferry/internal/core/memory"
	"ferry/internal/core/request"
)

// Exit ends a data construct (OpenMP 5.2, section 5.8.3): it lowers each entry's count once, and
// adds to out what must come back. Once IsClear, the caller makes the copies and calls Finish.
func (t *Table) Exit(p *Plan, out *memory.Batch) error {
	return t.persist(p, func(t *Table, p *Plan) error {
		if err := t.locateItems(p); err != nil {
			return err
		}
		if err := t.countExits(p); err != nil {
			return err
		}
		p.pin()
		t.release(p, out)
		return nil
	})
}

// Leave ends a kernel once the copies from Transfers are complete. It never waits: an entry that
// another construct has in transit is held by that construct, or is already on its way out.
func (t *Table) Leave(p *Plan, out *memory.Batch) {
	t.lock.Lock()
	defer t.lock.Unlock()
	t.release(p, out)
}

// Depart is Leave for a kernel that has not ended. The plan keeps a copy of its mappings, for a report.
func (t *Table) Depart(p *Plan, out *memory.Batch) {
	t.lock.Lock()
	defer t.lock.Unlock()
	for i := range p.uses {
		p.departed = append(p.departed, p.uses[i].entry.Mapping)
	}
	t.release(p, out)
}

// Abort undoes an Enter whose allocations or work failed, and finishes the plan.
func (t *Table) Abort(p *Plan) {
	t.lock.Lock()
	defer t.lock.Unlock()
	p.lowerCounts()
	t.finish(p)
}

// Finish ends a plan whose copies are complete, opens its gate, and fills p.Dead.
func (t *Table) Finish(p *Plan) {
	if !p.pinned {
		if len(p.uses) > 0 {
			p.uses = p.uses[:0]
			p.Open()
		}
		return
	}
	t.lock.Lock()
	defer t.lock.Unlock()
	t.finish(p)
}

// locateItems finds the entry that holds each item, and creates none.
func (t *Table) locateItems(p *Plan) (err error) {
	for i := range p.Items {
		item := &p.Items[i]
		p.slots[i] = absent
		if !occupies(item) && !countsByPointer(item) {
			continue
		}
		if hasImpossibleRange(item) {
			return &SizeError{Wanted: *item}
		}
		end := item.Begin + addr.Host(max(item.Size, 1))
		if p.slots[i], err = t.containing(p, item.Begin, end); err != nil {
			return err
		}
		if p.slots[i] == absent && item.Type.Has(request.Present) && !t.Rules.Unified {
			return t.notPresent(item)
		}
		if p.slots[i] == absent {
			if e := t.overlapping(item.Begin, end); e != nil && item.Type.Has(request.Implicit) {
				p.slots[i], err = t.useOf(p, e)
			} else if e != nil && item.Size > 0 {
				p.Skipped = append(p.Skipped, Partial{i, e.snapshot()})
			}
		}
		if err != nil {
			return err
		}
		if !item.Type.Has(request.PointerAndObject) {
			p.recent = p.slots[i]
		}
	}
	return nil
}

func (t *Table) countExits(p *Plan) error {
	for i := range p.Items {
		item := &p.Items[i]
		if p.slots[i] == absent {
			continue
		}
		u := &p.uses[p.slots[i]]
		u.countExit(item.Type)
		if item.Type.Has(request.Always) && item.Type.Has(request.From) {
			u.flags |= copies
		}
		if item.Type.Has(request.PointerAndObject) {
			holder, err := t.holder(p, item.Base)
			if err != nil {
				return err
			}
			if holder != absent && p.uses[holder].entry.lifetime == implied {
				p.uses[holder].count(item.Type)
			}
		}
	}
	return nil
}

func (u *use) countExit(itemType request.MapType) {
	if u.count(itemType); itemType.Has(request.Delete) {
		u.flags |= deletes
	}
}

func (p *Plan) lowerCounts() {
	for i := range p.uses {
		p.uses[i].lower(p.Eager && !p.Kernel)
	}
}

// lower gives back the use's counts, and marks it dying if that ends the entry.
func (u *use) lower(isEagerExit bool) {
	e := u.entry
	wasLive, wasOwned := e.references() > 0 || u.is(fresh) && e.lifetime == private, e.dynamic+e.held > 0
	if u.recount(-1); u.is(deletes) {
		e.dynamic = 0
	}
	if isEagerExit && wasOwned && e.dynamic+e.held == 0 {
		e.borrowed = 0
	}
	if wasLive && e.isCounted() && e.references() == 0 {
		u.flags |= dying
	}
}

// release lowers the counts. The entries that end drain while there is anything to copy back or to
// wait for; otherwise the plan is finished at once, which spares the caller a second turn at the lock.
func (t *Table) release(p *Plan, out *memory.Batch) {
	p.lowerCounts()
	for u, item := range p.moving {
		if p.copiesBack(u, item) {
			u.appendSegments(out, item, u.outboundGroup())
		}
	}
	p.trails = !p.Kernel && slices.ContainsFunc(p.uses, use.endsInUse)
	if len(out.Segments) == 0 && !p.trails {
		t.finish(p)
		return
	}
	closed := p.ticket()
	for i := range p.uses {
		if u := &p.uses[i]; u.is(dying) {
			u.entry.transit = closed
		}
	}
}

func (u use) endsInUse() bool { return u.is(dying) && u.entry.pins > 1 }

// IsClear reports whether the plan's work may start: no earlier operation still names an entry that it
// ends, or still copies one in which it attaches a pointer.
func (t *Table) IsClear(p *Plan) bool {
	if !p.trails {
		return true
	}
	t.lock.Lock()
	defer t.lock.Unlock()
	return !slices.ContainsFunc(p.uses, func(u use) bool { return u.endsInUse() || u.is(attaches) && u.entry.copiesEnded-u.turn < 0 })
}

// copiesBack reports whether leaving the construct copies the item to the host.
func (p *Plan) copiesBack(u *use, item *request.Item) bool {
	if p.Kernel && p.returnsEarly(u, item) {
		return false
	}
	return item.Type.Has(request.From) && (u.is(dying) || item.Type.Has(request.Always))
}

func (t *Table) finish(p *Plan) {
	for i := range p.uses {
		u := &p.uses[i]
		e := u.entry
		if u.is(dying) {
			t.unlist(e)
		}
		if p.pinned {
			e.pins--
			if u.is(copies) {
				e.copiers, e.copiesEnded = e.copiers-1, e.copiesEnded+1
			}
		}
		if e.gone && e.pins == 0 {
			if e.isCounted() {
				p.Dead = append(p.Dead, e.Mapping)
			}
			t.recycle(e)
		}
	}
	p.uses, p.pinned = p.uses[:0], false
	p.Open()
}
