package mapping

import (
	"slices"

	"ferry/internal/core/addr"
	"ferry/internal/core/request"
)

// Plan is one construct's dealings with a table. The caller sets Items and Terms, and can use the
// plan again once it is finished or aborted.
type Plan struct {
	Items []request.Item
	Terms

	// Fresh is what Enter created. The caller gives each its Device and Slab.
	Fresh []*Mapping
	// Dead is what ended with the plan. The caller releases each one's Block.
	Dead []Mapping
	// Follows is the Task of each plan that is still filling one of this plan's entries. The caller
	// puts its own work after theirs.
	Follows []any
	// Skipped is what Exit or Update passed over although a part of it is present.
	Skipped []Partial

	slots    []int32 // each item's place in uses, or absent
	uses     []use
	links    []link
	recounts []link    // attachments that stand, and only gain a count
	departed []Mapping // by place in uses, after Depart
	recent   int32     // the use that the next item is most likely to be part of
	pinned   bool      // the plan holds a pin on each of its entries
	shares   bool      // its transfers involve an entry that it did not create
	trails   bool      // see Table.IsClear
	gate     gate
	blocker  ticket
}

// Partial is an item, by its place in a plan, and the first mapping that has a part of it.
type Partial struct {
	Item int
	Part Mapping
}

// Terms is what a plan must know of its construct, beside the items.
type Terms struct {
	Site request.Site
	// Kernel says that the construct is a target region, and ends with Leave.
	Kernel bool
	// Exclusive says that a kernel keeps its fresh entries in transit, so they are certain to end with it.
	Exclusive bool
	// Eager lets an exit be planned before the kernels that it follows have ended. An eager kernel keeps
	// its references apart, and an eager exit does not count those: it ends after them.
	Eager bool
	// Task stands for a construct that its thread does not wait for. Its plan is made without waiting
	// for earlier work either: see Follows and Table.IsClear.
	Task any
}

const absent = -1

// use is what one construct does to one entry, however many of its items name the entry.
type use struct {
	entry *entry
	flags useFlags
	into  int32 // for an entry that was merged into another
	turn  int32 // for one that it attaches in: the entry's count of ended copies once the earlier ones are
}

type useFlags uint16

const (
	fresh useFlags = 1 << iota
	countsDynamic
	countsHeld
	borrows // an eager kernel's count of an entry that is present
	deletes
	copies   // the plan is one of the entry's copiers
	attaches // the plan holds the entry in transit to attach a pointer in it
	dying
)

func (u use) is(flags useFlags) bool { return u.flags&flags != 0 }

// link is a pointer that the construct attaches.
type link struct {
	pointer, origin  addr.Host
	size             uintptr // more than a pointer's for a Fortran descriptor
	holder, pointee  int32
	value            addr.Device
	counts, restores bool // as its item is Counting or Restoring
}

func (p *Plan) reset() {
	p.slots = slices.Grow(p.slots[:0], len(p.Items))[:len(p.Items)]
	p.uses, p.links, p.Fresh, p.Dead = p.uses[:0], p.links[:0], p.Fresh[:0], p.Dead[:0]
	p.recounts, p.departed, p.Follows, p.Skipped = p.recounts[:0], p.departed[:0], p.Follows[:0], p.Skipped[:0]
	p.recent, p.pinned, p.shares, p.trails, p.blocker = absent, false, false, false, ticket{}
}

// useOf returns e's place in the plan's uses.
func (t *Table) useOf(p *Plan, e *entry) (int32, error) {
	if e.visit != t.clock {
		if err := p.admit(e); err != nil {
			return absent, err
		}
		e.visit, e.use = t.clock, int32(len(p.uses))
		p.uses = append(p.uses, use{entry: e})
	}
	return e.use, nil
}

// containing returns the use of the entry that holds the whole range, or absent.
func (t *Table) containing(p *Plan, begin, end addr.Host) (int32, error) {
	if p.isRecent(begin, end) {
		return p.recent, nil
	}
	e := t.overlapping(begin, end)
	if e == nil || !e.contains(begin, end) {
		return absent, nil
	}
	return t.useOf(p, e)
}

func (p *Plan) isRecent(begin, end addr.Host) bool {
	return p.recent != absent && p.uses[p.recent].entry.contains(begin, end)
}

// count makes the construct change one of the use's reference counts, once.
func (u *use) count(itemType request.MapType) {
	if itemType.Has(request.Hold) {
		u.flags |= countsHeld
	} else {
		u.flags |= countsDynamic
	}
}

// Mapping returns the mapping that item i uses, or nil. It holds until the plan is finished.
func (p *Plan) Mapping(i int) *Mapping {
	if p.slots[i] == absent {
		return nil
	}
	return &p.uses[p.slots[i]].entry.Mapping
}

// Attachments yields the two mappings of each pointer that the plan attaches.
func (p *Plan) Attachments(yield func(holder, pointee *Mapping) bool) {
	for i := range p.links {
		if l := &p.links[i]; l.pointee != absent && !yield(&p.uses[l.holder].entry.Mapping, &p.uses[l.pointee].entry.Mapping) {
			return
		}
	}
}

// Address returns what the device calls item i. An item that is not present keeps its host
// address (OpenMP 5.2, section 5.8.6).
func (p *Plan) Address(i int) addr.Device {
	item := &p.Items[i]
	origin := item.Base
	if !item.Type.Has(request.Private) {
		origin = item.Origin()
	}
	switch m := p.Mapping(i); {
	case item.Type.Has(request.Literal):
		return addr.Device(item.Base)
	case m != nil:
		return m.Translate(origin)
	case item.Type.Has(request.NullIfAbsent):
		return addr.Device(origin - item.Begin)
	default:
		return addr.Device(origin)
	}
}

// InTransit reports whether other constructs may have to wait for Open.
func (p *Plan) InTransit() bool {
	return slices.ContainsFunc(p.uses, func(u use) bool {
		return u.is(fresh|attaches) && u.entry.lifetime != private
	})
}

// Drains reports whether the plan has ended a mapping that stays in the table until the plan is finished.
func (p *Plan) Drains() bool {
	return slices.ContainsFunc(p.uses, func(u use) bool { return u.is(dying) })
}

// Creates reports whether the plan created a mapping that other constructs could find.
func (p *Plan) Creates() bool {
	return slices.ContainsFunc(p.uses, func(u use) bool { return u.is(fresh) && u.entry.lifetime != private })
}
