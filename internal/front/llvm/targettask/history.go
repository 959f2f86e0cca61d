package targettask

import (
	"sync/atomic"

	"ferry/internal/core/addr"
	"ferry/internal/core/offload"
	"ferry/internal/host/spin"
)

// record is a task that has started work on a device. It is used again once the task has ended.
type record struct {
	handle uintptr // what libomp knows it by; never 0
	work   *offload.Task
	waiter spin.Waiter

	lock spin.Mutex // keeps the task from ending, and so its node from being freed
	uses uint64     // that have ended
}

var (
	records      table[record] // by handle
	lastHandle   atomic.Uintptr
	spareRecords spin.Stack[record]
)

func newRecord(work *offload.Task) *record {
	r := spareRecords.Pop()
	if r == nil {
		handle := lastHandle.Add(1)
		r = recordOf(handle)
		r.handle = handle
	}
	r.work, r.waiter = work, spin.Waiter{}
	return r
}

func recordOf(handle uintptr) *record { return records.at(int(handle)) }

// end must come before libomp is told that the task is done.
func (r *record) end() {
	r.lock.Lock()
	r.uses++
	r.work = nil
	r.lock.Unlock()
	spareRecords.Push(r)
}

// started is one use of a record, by a task with dependences.
type started struct {
	record *record
	use    uint64
	node   addr.Host
}

// workBefore returns the task's work if it has not ended, and its newest successor is the given node.
func (s *started) workBefore(successor addr.Host) (work *offload.Task) {
	if s.record == nil {
		return nil
	}
	s.record.lock.Lock()
	if s.record.uses == s.use && addr.At[node](s.node).newestSuccessor() == successor {
		work = s.record.work
	}
	s.record.lock.Unlock()
	return work
}

const remembered = 16

// history is the tasks that one libomp thread started last, where a new task's predecessors are looked for.
type history struct {
	latest [remembered]started
	count  uint
	order  offload.Order // of the task that the thread is starting
}

var histories table[history] // by libomp's thread number

// add records a task that has started. Its node is 0 if it has no dependences.
func (h *history) add(work *offload.Task, node addr.Host) *record {
	h.forgetPredecessors()
	r := newRecord(work)
	if node != 0 {
		h.latest[h.count%remembered] = started{r, r.uses, node}
		h.count++
	}
	return r
}

// findPredecessors reports whether all that the thread's newest task waits for has started on a
// device. If so, the history's order comes after that work.
func (h *history) findPredecessors(blocked addr.Host) bool {
	h.forgetPredecessors()
	// The count is read first: a predecessor that is found afterwards was certainly part of it.
	predecessors := int(addr.At[node](blocked).predecessors.Load())
	for age := uint(1); age <= remembered && len(h.order.After) < predecessors; age++ {
		if work := h.latest[(h.count-age)%remembered].workBefore(blocked); work != nil {
			h.order.After = append(h.order.After, work)
		}
	}
	return predecessors > 0 && len(h.order.After) == predecessors
}

func (h *history) forgetPredecessors() { h.order.After = h.order.After[:0] }
