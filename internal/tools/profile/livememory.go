package profile

import (
	"slices"

	"github.com/tidwall/btree"

	"ferry/internal/core/addr"
	"ferry/internal/tools/profile/eventlog"
)

// mostPending is how many sends to one mapping are followed at once. Older ones count as used.
const mostPending = 16

// liveMemory is a device's live memory, and the sends to it that nothing is known to have read. When
// in doubt it takes a send as used.
type liveMemory struct {
	live     btree.Map[uint64, *allocation]
	launches uint64
}

type allocation struct {
	end       uint64
	reached   bool // a kernel has been given its address, and may have kept it for later kernels
	revealed  bool // code that the runtime does not see can use it
	isPointer bool
	pointee   *allocation // what it points to, if it is just a pointer
	pending   []pendingSend
}

// transfer is one range that a construct copied.
type transfer struct {
	line          *Line
	variable      string
	address, size uint64
}

type pendingSend struct {
	transfer
	launches uint64 // the device's, at the time
}

func (r *liveMemory) allocate(record *eventlog.Record) {
	// Memory from omp_target_alloc has no host range.
	r.live.Set(record.Address, &allocation{end: record.Address + record.Size, revealed: record.Host == 0, isPointer: record.Size == addr.PointerSize})
}

func (r *liveMemory) holder(address uint64) (found *allocation) {
	r.live.Descend(address, func(_ uint64, candidate *allocation) bool {
		if address < candidate.end {
			found = candidate
		}
		return false
	})
	return found
}

func (r *liveMemory) expose(address uint64, toProgram bool) {
	r.holder(address).expose(toProgram)
}

func (m *allocation) expose(toProgram bool) {
	for ; m != nil && (!m.reached || toProgram && !m.revealed); m = m.pointee {
		m.reached, m.revealed = true, m.revealed || toProgram
	}
}

// attach takes a pointee as reached, unless its pointer is a mapping of its own that is not. Clang 19
// maps such a pointer with every section of a global pointer.
func (r *liveMemory) attach(pointer, pointee uint64) {
	if m := r.holder(pointer); m != nil && m.isPointer && !m.reached {
		m.pointee = r.holder(pointee)
	} else {
		r.holder(pointee).expose(m != nil && m.revealed)
	}
}

func (r *liveMemory) mayBeRead(m *allocation, send pendingSend) bool {
	return m.revealed || m.reached && r.launches > send.launches
}

func (r *liveMemory) send(t transfer, unused func(transfer)) {
	if t.size <= eventlog.ScalarBytes {
		return
	}
	m := r.holder(t.address)
	if m == nil {
		return
	}
	m.pending = slices.DeleteFunc(m.pending, func(earlier pendingSend) bool {
		if r.mayBeRead(m, earlier) {
			return true
		}
		overwritten := t.address <= earlier.address && earlier.address+earlier.size <= t.address+t.size
		if overwritten {
			unused(earlier.transfer)
		}
		return overwritten
	})
	if len(m.pending) == mostPending {
		m.pending = slices.Delete(m.pending, 0, 1)
	}
	m.pending = append(m.pending, pendingSend{t, r.launches})
}

func (r *liveMemory) fetch(address uint64) {
	if m := r.holder(address); m != nil {
		m.pending = m.pending[:0]
	}
}

func (r *liveMemory) free(address uint64, unused func(transfer)) {
	if m, live := r.live.Delete(address); live {
		r.settle(m, unused)
	}
}

func (r *liveMemory) freeAll(unused func(transfer)) {
	for _, m := range r.live.Values() {
		r.settle(m, unused)
	}
	r.live.Clear()
}

func (r *liveMemory) settle(m *allocation, unused func(transfer)) {
	for _, send := range m.pending {
		if !r.mayBeRead(m, send) {
			unused(send.transfer)
		}
	}
}
