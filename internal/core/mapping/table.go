// Package mapping is a device's present table and the rules that change it. It calls no device:
// it says what to allocate, copy and free, and its caller does that.
//
// A construct is planned whole under the table's one lock, which is never held across anything
// slow. An entry that a construct fills, attaches to or drains is in transit until that construct
// opens its gate. A construct that meets such an entry takes nothing, waits for that entry, and
// plans again; since it holds no entry while it waits, waits cannot form a cycle. A deferred
// construct need not wait for an entry that is being filled: it queues its work behind the filling.
package mapping

import (
	"ferry/internal/core/addr"
	"ferry/internal/core/memory"
	"ferry/internal/core/request"
	"ferry/internal/host/spin"
)

// Mapping is a range of the host and its copy on the device.
type Mapping struct {
	Begin, End addr.Host
	Origin     addr.Host // what the program indexes the range from
	Device     addr.Device
	Slab       *memory.Slab // nil when the device memory is not the table's to free
	Name       request.Name
	Site       request.Site
}

// Size returns the mapping's bytes.
func (m *Mapping) Size() uintptr { return uintptr(m.End - m.Begin) }

// Translate returns the device address that corresponds to a host address, inside m or not.
func (m *Mapping) Translate(address addr.Host) addr.Device {
	return m.Device + addr.Device(address-m.Begin)
}

// Block returns the mapping's share of pooled memory.
func (m *Mapping) Block() memory.Block { return memory.Block{Slab: m.Slab, Address: m.Device} }

// contains is false for a range whose end has wrapped around, as that of a sentinel pointer can.
func (m *Mapping) contains(begin, end addr.Host) bool {
	return m.Begin <= begin && begin <= end && end <= m.End
}

// Lifetime says what ends a mapping.
type Lifetime uint8

// The lifetimes of a mapping.
const (
	Counted    Lifetime = iota // its reference counts
	Declared                   // the unloading of its library: declare target
	Associated                 // omp_target_disassociate_ptr
	implied                    // a pointer that is mapped only because its pointee is
	private                    // a kernel's own copy, which the table never lists
)

type entry struct {
	Mapping
	transit  ticket
	attached *index[attachment]

	visit uint64 // the table's clock when a plan last met the entry
	use   int32  // and its place in that plan's uses

	dynamic, held int32 // the reference counts
	borrowed      int32 // the references of eager kernels
	pins          int32 // operations that still name the device memory
	copiers       int32 // those of them that copy it without holding it in transit
	copiesEnded   int32 // how many of those there have been; it may wrap around
	lifetime      Lifetime
	gone          bool // out of the table, and waiting for its pins

	_ [4]byte // up to two whole cache lines
}

// listing repeats an entry's first address, so that a lookup that misses does not touch the entry.
type listing struct {
	begin addr.Host
	entry *entry
}

// attachment is a pointer in an entry whose device copy holds a device address.
type attachment struct {
	pointer addr.Host
	value   addr.Device
	count   int32 // OpenACC's attachment counter, or detached
}

func (e *entry) references() int32 { return e.dynamic + e.held + e.borrowed }

func (e *entry) isCounted() bool { return e.lifetime != Declared && e.lifetime != Associated }

// Rules is what varies between programs. It is fixed before the table's first use, but see Unify.
type Rules struct {
	// Unified leaves an item where it is unless it is present or mapped close.
	Unified bool
	// AlwaysAttach attaches a pointer even when neither it nor its pointee is new.
	AlwaysAttach bool
	// Nudge, if set, is called at each step of a wait, to finish operations that nobody is polling.
	Nudge func()
}

// Table is the present table of one device. The zero value is empty.
type Table struct {
	Rules Rules

	lock    spin.Mutex
	entries index[listing]
	clock   uint64
	spare   []*entry
	arena   arena[entry]

	linkPointers []addr.Host // see Unify
}

// newEntry returns an entry for a range, whose other fields the caller fills in.
func (t *Table) newEntry(begin, end addr.Host, lifetime Lifetime) *entry {
	var e *entry
	if last := len(t.spare) - 1; last < 0 {
		e = t.arena.take()
	} else {
		e, t.spare = t.spare[last], t.spare[:last]
		if last >= lead {
			prefetch(t.spare[last-lead])
		}
	}
	e.Begin, e.End, e.lifetime = begin, end, lifetime
	if lifetime != private {
		t.entries.insert(end, listing{begin, e})
	}
	return e
}

// unlist takes e out of the table. Its memory lives on until its pins are gone.
func (t *Table) unlist(e *entry) {
	if !e.gone && e.lifetime != private {
		t.entries.remove(e.End)
		// Programs tend to unmap in address order. The nearer one is for the start of a leaf.
		for _, places := range [...]int{0, lead} {
			if next := t.entries.ahead(places); next != nil {
				prefetch(next.entry)
			}
		}
	}
	e.gone = true
}

func (t *Table) recycle(e *entry) {
	attached := e.attached
	if attached != nil {
		attached.clear()
	}
	*e = entry{attached: attached}
	t.spare = append(t.spare, e)
}

// after returns the first entry that ends after address, or nil.
func (t *Table) after(address addr.Host) *entry {
	if l := t.entries.after(address); l != nil {
		return l.entry
	}
	return nil
}

// overlapping returns the first entry that shares a byte with the range, or nil.
func (t *Table) overlapping(begin, end addr.Host) *entry {
	if l := t.entries.after(begin); l != nil && l.begin < end {
		return l.entry
	}
	return nil
}

// matching returns the entry that a pointer refers to: the one that it points into, or the one
// whose extended address range holds it (OpenMP 5.2, section 5.8.6).
func (t *Table) matching(pointer addr.Host) *entry {
	if e := t.after(pointer); e != nil && pointer != 0 && min(e.Begin, e.Origin) <= pointer {
		return e
	}
	return nil
}
