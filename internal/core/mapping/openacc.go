package mapping

import (
	"ferry/internal/core/addr"
	"ferry/internal/core/request"
)

// detached is the count of an attachment whose counter has fallen to zero, until its pointer is
// restored. One that OpenMP made has a count of 0, and is never restored.
const detached = -1

// Detach lowers the attachment counters of the attach items, to zero for one with Delete (OpenACC
// 2.7, section 2.7.2). It returns a Restoring item for each that reaches zero. The plan is only scratch space.
func (t *Table) Detach(p *Plan, items []request.Item) (restore []request.Item) {
	p.Items = append(p.Items[:0], items...)
	_ = t.persist(p, func(t *Table, p *Plan) (err error) { // the only error is the one that persist waits out
		for i := range p.Items {
			if p.slots[i] = absent; p.Items[i].Type.Has(request.Attach) && err == nil {
				p.slots[i], err = t.holder(p, p.Items[i].Base)
			}
		}
		for i := 0; i < len(p.Items) && err == nil; i++ {
			if item := p.Items[i]; p.slots[i] != absent && p.uses[p.slots[i]].entry.detach(&item) {
				item.Type = request.Attach | request.Restoring
				restore = append(restore, item)
			}
		}
		return err
	})
	return restore
}

func (e *entry) detach(item *request.Item) (reachedZero bool) {
	a := e.attachmentAt(item.Base)
	if a == nil || a.count <= 0 {
		return false
	}
	if a.count--; a.count == 0 || item.Type.Has(request.Delete) {
		a.count = detached
	}
	return a.count == detached
}

func (e *entry) attachmentAt(pointer addr.Host) *attachment {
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
	l.pointee, l.restores = absent, true
	p.links = append(p.links, l)
	return p.attachIn(holder)
}

// recount changes the counter of a link whose holder is locked or in transit.
func (p *Plan) recount(l *link) {
	holder := p.uses[l.holder].entry
	switch a := holder.attachmentAt(l.pointer); {
	case a == nil:
	case l.restores:
		holder.attached.remove(l.pointer + addr.PointerSize)
	default:
		a.count = max(a.count, 0) + 1
	}
}
