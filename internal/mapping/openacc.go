package mapping

import "ferry/internal/abi"

// detached is the count of an attachment whose counter has fallen to zero, until its pointer is
// restored. One that OpenMP made has a count of 0, and is never restored.
const detached = -1

// Detach lowers the attachment counters of the attach items, to zero for one with Delete (OpenACC
// 2.7, section 2.7.2). It returns a Restoring item for each that reaches zero. The plan is only scratch space.
func (t *Table) Detach(p *Plan, items []abi.Item) (restore []abi.Item) {
	p.Items = append(p.Items[:0], items...)
	_ = t.persist(p, func(t *Table, p *Plan) (err error) { // the only error is the one that persist waits out
		for i := range p.Items {
			if p.slots[i] = absent; p.Items[i].Type.Has(abi.Attach) && err == nil {
				p.slots[i], err = t.holder(p, p.Items[i].Base)
			}
		}
		for i := 0; i < len(p.Items) && err == nil; i++ {
			if item := p.Items[i]; p.slots[i] != absent && p.uses[p.slots[i]].entry.detach(&item) {
				item.Type = abi.Attach | abi.Restoring
				restore = append(restore, item)
			}
		}
		return err
	})
	return restore
}

func (e *entry) detach(item *abi.Item) (reachedZero bool) {
	a := e.attachmentAt(item.Base)
	if a == nil || a.count <= 0 {
		return false
	}
	if a.count--; a.count == 0 || item.Type.Has(abi.Delete) {
		a.count = detached
	}
	return a.count == detached
}

func (e *entry) attachmentAt(pointer abi.HostAddr) *attachment {
	if a := e.attachmentAfter(pointer); a != nil && a.pointer == pointer {
		return a
	}
	return nil
}

// linkRestore plans to give a pointer the host's value, unless it has been attached again since it was detached.
func (p *Plan) linkRestore(l link) error {
	holder := &p.uses[l.holder]
	if a := holder.entry.attachmentAt(l.pointer); a == nil || a.count != detached {
		return nil
	}
	if holder.entry.copiers > 0 {
		return errBlocked
	}
	l.pointee, l.restores = absent, true
	holder.flags |= attaches
	p.links = append(p.links, l)
	return nil
}

// recount changes the counter of a link whose holder is locked or in transit.
func (p *Plan) recount(l *link) {
	holder := p.uses[l.holder].entry
	switch a := holder.attachmentAt(l.pointer); {
	case a == nil:
	case l.restores:
		holder.attached.remove(l.pointer + abi.PointerSize)
	default:
		a.count = max(a.count, 0) + 1
	}
}

// Release ends a structured region without waiting for the kernels that are still queued, if every
// mapping outlives the region whatever those kernels do. Otherwise it changes nothing, and inUse
// reports whether an operation still names a mapping that an exit may end.
func (t *Table) Release(p *Plan) (released, inUse bool) {
	// Exit will meet any error again.
	_ = t.persist(p, func(t *Table, p *Plan) error {
		if err := t.locateItems(p); err != nil {
			return err
		}
		released, inUse = true, false
		for i := range p.Items {
			released = released && (p.slots[i] == absent || p.Items[i].Type.Has(abi.Hold))
		}
		for i := range p.uses {
			if e := p.uses[i].entry; e.isCounted() && e.held+e.dynamic-e.borrowed <= 1 {
				released, inUse = false, inUse || e.pins > 0
			}
		}
		for i := 0; released && i < len(p.uses); i++ {
			p.uses[i].flags = countsHeld
			p.uses[i].recount(-1)
		}
		return nil
	})
	return released, inUse
}
