package mapping

import (
	"ferry/internal/core/addr"
	"ferry/internal/core/request"
)

// Status is a mapping as a report shows it.
type Status struct {
	Mapping
	Lifetime      Lifetime
	Dynamic, Held int
}

// Find returns the mapping that holds the whole range, once it is not in transit. The plan is
// only scratch space.
func (t *Table) Find(p *Plan, begin addr.Host, size uintptr) (m Mapping, found bool) {
	p.Items = p.Items[:0]
	_ = t.persist(p, func(t *Table, p *Plan) error { // the only error is the one that persist waits out
		slot, err := t.containing(p, begin, begin+addr.Host(max(size, 1)))
		if found = slot != absent; found {
			m = p.uses[slot].entry.Mapping
		}
		return err
	})
	return m, found
}

// Declare adds a Declared or Associated mapping of memory that the caller owns. Declaring the same
// one again does nothing. The plan is only scratch space.
func (t *Table) Declare(p *Plan, m Mapping, lifetime Lifetime) error {
	p.Items = p.Items[:0]
	return t.persist(p, func(t *Table, p *Plan) error {
		e := t.overlapping(m.Begin, m.End)
		if e == nil {
			t.newEntry(m.Begin, m.End, lifetime).Mapping = m
			return nil
		}
		if err := p.admit(e); err != nil || e.Begin == m.Begin && e.Device == m.Device && e.lifetime == lifetime {
			return err
		}
		return &OverlapError{Wanted: request.Item{Base: m.Begin, Begin: m.Begin, Size: m.Size()}, Existing: e.Mapping}
	})
}

// Withdraw removes what Declare added. The plan is only scratch space.
func (t *Table) Withdraw(p *Plan, begin addr.Host, lifetime Lifetime) error {
	p.Items = p.Items[:0]
	return t.persist(p, func(t *Table, p *Plan) error {
		e := t.after(begin)
		if e == nil || e.Begin != begin || e.lifetime != lifetime {
			return ErrNotFound
		}
		if err := p.admit(e); err != nil {
			return err
		}
		if e.held > 0 && lifetime == Associated {
			return ErrHeld
		}
		if t.unlist(e); e.pins == 0 {
			t.recycle(e)
		}
		return nil
	})
}

// Snapshot returns all mappings in address order. One that is in transit has no device address.
func (t *Table) Snapshot() []Status {
	t.lock.Lock()
	defer t.lock.Unlock()
	var all []Status
	for e := t.after(0); e != nil; e = t.after(e.End) {
		all = append(all, Status{e.snapshot(), e.lifetime, int(e.dynamic + e.borrowed), int(e.held)})
	}
	return all
}
