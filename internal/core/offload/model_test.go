package offload_test

import (
	"cmp"
	"slices"

	"ferry/internal/core/event"
	"ferry/internal/core/request"
)

// This file is the mapping rules of OpenMP 5.2, section 5.8.3, over a small memory of cells. It is
// written to be plainly right, and shares nothing with the runtime but the flags of a map type.

const cells = 32

// Every eighth cell is a pointer, and the last few are a declare target variable.
const firstDeclared = cells - 3

func isPointer(cell int) bool { return cell%8 == 0 }

// value is what a cell holds: a number, or the cell that a host pointer points to.
type value struct {
	known  bool
	number int
	// An attached pointer points to the device's version of cell number, as pointee lays it out.
	pointee *storage
}

type span struct{ begin, end int }

func (s span) overlaps(other span) bool { return s.begin < other.end && other.begin < s.end }
func (s span) contains(other span) bool { return s.begin <= other.begin && other.end <= s.end }

// storage is a corresponding list item.
type storage struct {
	span
	values        [cells]value // by the host's numbering
	dynamic, held int
	infinite      bool
}

// item is a list item. One with a pointer is a section p[x:n], whose pointer is to be attached.
type item struct {
	span
	Type    request.MapType
	Pointer int // a cell, or noPointer
}

const noPointer = -1

func (i item) takesStorage() bool { return i.begin < i.end && !i.Type.Has(request.Private) }

type model struct {
	host    [cells]value
	present []*storage // in order
}

// refusal is why the rules do not allow a construct.
type refusal struct{ overlap, notPresent bool }

func (r refusal) any() bool { return r.overlap || r.notPresent }

func (m *model) overlapping(s span) []*storage {
	return slices.DeleteFunc(slices.Clone(m.present), func(p *storage) bool { return !p.overlaps(s) })
}

// storageOf returns the storage that holds an item. Of an implicit one, a part is enough.
func (m *model) storageOf(i item) *storage {
	for _, p := range m.overlapping(i.span) {
		if i.takesStorage() && (p.contains(i.span) || i.Type.Has(request.Implicit)) {
			return p
		}
	}
	return nil
}

func (m *model) at(cell int) *storage { return m.storageOf(item{span: span{cell, cell + 1}}) }

func (m *model) add(p *storage) {
	m.present = append(m.present, p)
	slices.SortFunc(m.present, func(x, y *storage) int { return cmp.Compare(x.begin, y.begin) })
}

func (m *model) remove(p *storage) {
	m.present = slices.DeleteFunc(m.present, func(other *storage) bool { return other == p })
}

func (m *model) refuses(construct event.Construct, items []item) (r refusal) {
	enters := construct == event.Target || construct == event.EnterData
	for _, i := range items {
		if i.takesStorage() && m.storageOf(i) == nil {
			r.notPresent = r.notPresent || i.Type.Has(request.Present)
			r.overlap = r.overlap || enters && len(m.overlapping(i.span)) > 0
		}
	}
	return r
}

// count changes each reference count that the items name, once.
func (m *model) count(items []item, change int) {
	counts := map[*int]bool{}
	for _, i := range items {
		if p := m.storageOf(i); p != nil && i.Type.Has(request.Hold) {
			counts[&p.held] = true
		} else if p != nil && !p.infinite {
			counts[&p.dynamic] = true
		}
	}
	for count := range counts {
		*count = max(*count+change, 0)
	}
}

// copy assigns one side of an item to the other. An attached pointer keeps its value on both.
func (m *model) copy(i item, toDevice bool) {
	p := m.storageOf(i)
	for cell := max(i.begin, p.begin); cell < min(i.end, p.end); cell++ {
		switch {
		case p.values[cell].pointee != nil:
		case toDevice:
			p.values[cell] = m.host[cell]
		default:
			m.host[cell] = p.values[cell]
		}
	}
}

func (m *model) enter(items []item) {
	old := slices.Clone(m.present)
	isNew := func(p *storage) bool { return !slices.Contains(old, p) }
	for _, i := range items {
		if !i.takesStorage() || m.storageOf(i) != nil {
			continue
		}
		// Items of one construct that share storage become one.
		whole := i.span
		for _, p := range m.overlapping(i.span) {
			whole = span{min(whole.begin, p.begin), max(whole.end, p.end)}
			m.remove(p)
		}
		m.add(&storage{span: whole})
	}
	m.count(items, +1)
	for _, i := range items {
		if p := m.storageOf(i); p != nil && i.Type.Has(request.To) && (isNew(p) || i.Type.Has(request.Always)) {
			m.copy(i, true)
		}
	}
	for _, i := range items {
		if i.Pointer == noPointer {
			continue
		}
		// Clang 19's form of an item comes from before the rule that one end must be new.
		holder, pointee := m.at(i.Pointer), m.storageOf(i)
		if holder != nil && (isNew(holder) || isNew(pointee) || i.Type.Has(request.Always|request.PointerAndObject)) {
			holder.values[i.Pointer] = value{known: true, number: m.host[i.Pointer].number, pointee: pointee}
		}
	}
}

func (m *model) exit(items []item) {
	m.count(items, -1)
	for _, i := range items {
		if p := m.storageOf(i); p != nil && i.Type.Has(request.Delete) {
			p.dynamic = 0
		}
	}
	ends := func(p *storage) bool { return !p.infinite && p.dynamic+p.held == 0 }
	for _, i := range items {
		if p := m.storageOf(i); p != nil && i.Type.Has(request.From) && (ends(p) || i.Type.Has(request.Always)) {
			m.copy(i, false)
		}
	}
	m.present = slices.DeleteFunc(m.present, ends)
}

// update follows section 13.9.
func (m *model) update(items []item) {
	for _, i := range items {
		if m.storageOf(i) != nil {
			m.copy(i, i.Type.Has(request.To))
		}
	}
}

// access is a kernel's reading of a cell, and writing of it.
type access struct {
	parameter int
	through   int // the pointer cell that it follows to get there, or noPointer
	origin    int // the cell that that pointer points to
	cell      int
	old, new  value
}

// kernel returns the accesses of a kernel that rewrites every number that it may, and applies them.
func (m *model) kernel(items []item, fresh func() value) (accesses []access) {
	rewrite := func(a access, place *value) {
		if a.old, a.new = *place, *place; !isPointer(a.cell) {
			a.new = fresh()
		}
		if *place = a.new; a.old.pointee == nil {
			accesses = append(accesses, a)
		}
	}
	for parameter, i := range items {
		p, reach := m.storageOf(i), i.span
		if i.Type.Has(request.Private) {
			p = &storage{span: i.span, values: m.host}
		} else if i.begin == i.end { // a pointer to whatever is present there
			p, reach = m.at(i.begin), span{i.begin, i.begin + 1}
		}
		for cell := reach.begin; cell < reach.end && p != nil; cell++ {
			if !p.contains(span{cell, cell + 1}) {
				continue
			}
			if target := p.values[cell].pointee; slices.Contains(m.present, target) {
				rewrite(access{parameter: parameter, through: cell, origin: p.values[cell].number, cell: target.end - 1}, &target.values[target.end-1])
			}
			rewrite(access{parameter: parameter, through: noPointer, cell: cell}, &p.values[cell])
		}
	}
	return accesses
}
