package mapping

import "ferry/internal/abi"

// CountAttachments raises the attachment counter of each pointer that Enter has attached for the
// items (OpenACC 2.7, section 2.7.2). The plan is only scratch space.
func (t *Table) CountAttachments(p *Plan, items []abi.Item) {
	t.eachAttachment(p, items, func(item *abi.Item, _ *entry, a *attachment) {
		if t.matching(item.Begin) != nil {
			a.count++
		}
	})
}

// Detach lowers the attachment counters of the items' pointers, to zero for an item with Delete. It
// returns an update for each pointer whose device copy must get the host's value again.
func (t *Table) Detach(p *Plan, items []abi.Item) (restore []abi.Item) {
	t.eachAttachment(p, items, func(item *abi.Item, holder *entry, a *attachment) {
		if a.count == 0 { // OpenMP attached it, and never detaches
			return
		}
		if a.count--; a.count == 0 || item.Type.Has(abi.Delete) {
			holder.attached.remove(item.Base + abi.PointerSize)
			restore = append(restore, abi.Item{Base: item.Base, Begin: item.Base, Size: abi.PointerSize, Type: abi.To, Name: item.Name})
		}
	})
	return restore
}

// eachAttachment visits the attach items whose pointers are attached, once no holder is in transit.
func (t *Table) eachAttachment(p *Plan, items []abi.Item, visit func(*abi.Item, *entry, *attachment)) {
	p.Items = append(p.Items[:0], items...)
	_ = t.persist(p, func(t *Table, p *Plan) (err error) { // the only error is the one that persist waits out
		for i := range p.Items {
			if p.slots[i] = absent; p.Items[i].Type.Has(abi.Attach) && err == nil {
				p.slots[i], err = t.holder(p, p.Items[i].Base)
			}
		}
		for i := 0; i < len(p.Items) && err == nil; i++ {
			if item := &p.Items[i]; p.slots[i] != absent {
				holder := p.uses[p.slots[i]].entry
				if a := holder.attachmentAfter(item.Base); a != nil && a.pointer == item.Base {
					visit(item, holder, a)
				}
			}
		}
		return err
	})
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
