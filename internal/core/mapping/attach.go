package mapping

import (
	"slices"

	"ferry/internal/core/addr"
	"ferry/internal/core/request"
)

// resolvePointers looks up the items that only refer to storage, and decides what to attach. It
// runs once all storage is placed, so that the order of clauses does not matter.
func (t *Table) resolvePointers(p *Plan) error {
	for i := range p.Items {
		item := &p.Items[i]
		if occupies(item) && !item.Type.Has(request.PointerAndObject) {
			continue
		}
		var err error
		switch {
		case item.Type.IsCapture():
			err = t.linkCapture(p, item)
		case item.Type.Has(request.Attach):
			err = t.linkAttach(p, i)
		case item.Type.Has(request.Literal | request.Private):
		default:
			if !occupies(item) {
				err = t.refer(p, i)
			}
			if err == nil && item.Type.Has(request.PointerAndObject) && !item.Type.Has(request.Expanded) {
				err = t.linkPointerAndObject(p, i)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// refer resolves a zero-length section, or an item that its mapper has placed.
func (t *Table) refer(p *Plan, i int) (err error) {
	item := &p.Items[i]
	e := t.matching(item.Begin)
	if item.Size > 0 {
		e = t.overlapping(item.Begin, item.End())
	}
	if e != nil {
		p.slots[i], err = t.useOf(p, e)
	}
	switch {
	case err != nil:
		return err
	case item.Type.Has(request.Present) && !t.Rules.Unified && (e == nil || p.uses[e.use].is(fresh)):
		return t.notPresent(item)
	case e != nil && !p.Kernel && countsByPointer(item) && e.Begin <= item.Begin:
		p.uses[e.use].count(item.Type)
	}
	return nil
}

// countsByPointer reports whether a data construct counts the mapping that a zero-length section
// points into, as map(delete: p[:0]) relies on.
func countsByPointer(item *request.Item) bool {
	return item.Size == 0 && !item.Type.Has(request.Literal|request.Attach|request.Expanded|request.ReturnParameter)
}

func (t *Table) pointee(p *Plan, address addr.Host) (int32, error) {
	if e := t.matching(address); e != nil {
		return t.useOf(p, e)
	}
	return absent, nil
}

func (t *Table) holder(p *Plan, pointer addr.Host) (int32, error) {
	slot, err := t.containing(p, pointer, pointer+addr.PointerSize)
	if slot != absent {
		p.recent = slot
	}
	return slot, err
}

// linkPointerAndObject attaches whenever the device's pointer would change: programs built by
// clang 19 map a pointee and its structure in either order, and then name the pointer again.
func (t *Table) linkPointerAndObject(p *Plan, i int) error {
	item := &p.Items[i]
	holder, err := t.holder(p, item.Base)
	if err != nil {
		return err
	}
	if holder == absent {
		// Clang gives map(p, p[:n]) no item for p. A kernel gets the pointee's address directly.
		if p.slots[i] == absent || item.Size == 0 || item.Type.Has(request.KernelParameter) ||
			t.Rules.Unified || t.overlapping(item.Base, item.Base+addr.PointerSize) != nil {
			return nil
		}
		holder = t.create(p, item.Base, item.Base+addr.PointerSize, item.Base, item.Name, implied)
	}
	if u := &p.uses[holder]; u.entry.lifetime == implied && item.Size > 0 {
		u.count(item.Type)
	}
	return p.link(link{pointer: item.Base, origin: item.Origin(), holder: holder, pointee: p.slots[i]}, true)
}

// linkAttach handles an attach item (OpenMP 5.2, section 5.8.3), or a private pointer's first value.
func (t *Table) linkAttach(p *Plan, i int) (err error) {
	item := &p.Items[i]
	l := link{pointer: item.Base, size: item.Size, holder: p.slots[i]}
	if l.holder == absent {
		if l.holder, err = t.holder(p, item.Base); l.holder == absent {
			return err
		}
	}
	if item.Type.Has(request.Restoring) {
		return p.linkRestore(l)
	}
	if l.pointee, err = t.pointee(p, item.Begin); err != nil {
		return err
	}
	if l.pointee == absent && !item.Type.Has(request.Private) {
		return nil
	}
	l.origin, l.counts = item.Origin(), item.Type.Has(request.Counting)
	return p.link(l, item.Type.Has(request.Always) || t.Rules.AlwaysAttach)
}

// linkCapture points a lambda's device copy at the device copy of a variable that it captured.
func (t *Table) linkCapture(p *Plan, item *request.Item) (err error) {
	l := link{pointer: item.Base, origin: item.Begin, holder: absent}
	isThis := item.Begin == item.Base // clang passes the closure's field in place of its value
	if isThis {
		l.origin = *addr.At[addr.Host](item.Base)
	}
	if parent := item.Type.Parent(); parent >= 0 && parent < len(p.Items) && p.Items[parent].Type.Has(request.Private) {
		l.holder = p.slots[parent]
	} else if l.holder, err = t.holder(p, item.Base); err != nil {
		return err
	}
	if l.pointee, err = t.pointee(p, l.origin); l.pointee == absent || l.holder == absent {
		return err
	}
	// Where a clause names a member, clang maps no more of the object. A fault is better than garbage.
	if isThis && p.uses[l.pointee].is(fresh) && !p.sendsObject(l.origin) {
		return nil
	}
	return p.link(l, true)
}

// sendsObject reports whether an item copies in what starts at an address, other than the item that
// clang 22 adds for a pointer which is to be attached there.
func (p *Plan) sendsObject(begin addr.Host) bool {
	attaches := slices.ContainsFunc(p.Items, func(item request.Item) bool { return item.Type.Has(request.Attach) && item.Base == begin })
	return slices.ContainsFunc(p.Items, func(item request.Item) bool {
		isPointer := attaches && item.Type.Has(request.Implicit) && item.Size == addr.PointerSize
		return item.Begin == begin && item.Type.Has(request.To) && !isPointer
	})
}

// link adds l to the plan if either end is new, or if the device's pointer is stale and that is
// reason enough.
func (p *Plan) link(l link, ifStale bool) error {
	holder := &p.uses[l.holder]
	if !holder.is(fresh) {
		if l.pointee == absent {
			return nil
		}
		pointee := &p.uses[l.pointee]
		if !pointee.is(fresh) && (!ifStale || holder.entry.attachedTo(l.pointer) == pointee.entry.Translate(l.origin)) {
			if l.counts {
				p.recounts = append(p.recounts, l)
			}
			return nil
		}
		if err := p.attachIn(holder); err != nil {
			return err
		}
	}
	p.links = append(p.links, l)
	return nil
}

// attachIn claims an entry that is present, to write a pointer in it. A copy that was planned before
// would carry the pointer across, so it must end first.
func (p *Plan) attachIn(holder *use) error {
	e := holder.entry
	if e.copiers > 0 && p.Task == nil {
		return errBlocked
	}
	holder.flags, holder.turn, p.trails = holder.flags|attaches, e.copiesEnded+e.copiers, p.trails || e.copiers > 0
	return nil
}

// attachedTo returns the device address in an attached pointer, or 0.
func (e *entry) attachedTo(pointer addr.Host) addr.Device {
	if a := e.attachmentAfter(pointer); a != nil && a.pointer == pointer {
		return a.value
	}
	return 0
}

func (e *entry) attachmentAfter(address addr.Host) *attachment {
	if e.attached == nil {
		return nil
	}
	return e.attached.after(address)
}

func (e *entry) attach(pointer addr.Host, value addr.Device) {
	if a := e.attachmentAfter(pointer); a != nil && a.pointer == pointer {
		if a.value != value {
			a.value, a.count = value, 0
		}
		return
	}
	if e.attached == nil {
		e.attached = new(index[attachment])
	}
	e.attached.insert(pointer+addr.PointerSize, attachment{pointer: pointer, value: value})
}
