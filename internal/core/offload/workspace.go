package offload

import (
	"cmp"
	"errors"
	"math/bits"
	"slices"

	"ferry/internal/abi"
	"ferry/internal/core/mapping"
	"ferry/internal/core/memory"
	"ferry/internal/host/spin"
)

const (
	// Small workspaces come in few sizes, so that most kernels can use the one that is at hand.
	smallestWorkspace = 64 << 10
	largestRounded    = 1 << 20
	// mostIdleWorkspace bounds the bytes that a device keeps for later reductions.
	mostIdleWorkspace = 128 << 20
)

// workspace is where the teams of a kernel combine a reduction: a header, and then a record for each
// team. A kernel leaves the header ready for the next, so those in one queue can share a workspace.
type workspace struct {
	block memory.Block
	bytes uintptr // after the header
	queue *queue
	users int
}

// workspaces are a device's.
type workspaces struct {
	lock             spin.Mutex
	idle             []*workspace // by size
	idleBytes, limit uintptr
}

// workspaceFor gives the operation a workspace for its kernel, which is about to enter q.
func (op *operation) workspaceFor(q *queue, bytes uintptr) (err error) {
	d := op.device
	if op.workspace = d.workspaces.reuse(q, bytes); op.workspace != nil {
		return nil
	}
	if bytes <= largestRounded {
		bytes = max(uintptr(1)<<bits.Len(uint(bytes-1)), smallestWorkspace)
	}
	block, err := d.take(&mapping.Mapping{End: abi.HostAddr(bytes)}, memory.MaxAlignment+bytes, memory.MaxAlignment, 1, op.isTask() && op.undo != undoNothing)
	if err != nil {
		return err
	}
	aside, err := d.borrowQueue() // so as not to wait for what is in q
	if err == nil {
		err = writeValue(d, aside.Queue, block.Address, []abi.LaunchEnvironment{{ReductionBuffer: block.Address + memory.MaxAlignment}})
		d.spareQueues.Push(aside)
	}
	if err != nil {
		return errors.Join(err, block.Release())
	}
	d.workspaces.lock.Lock()
	defer d.workspaces.lock.Unlock()
	op.workspace = &workspace{block: block, bytes: bytes, queue: q, users: 1}
	q.workspace = op.workspace
	return nil
}

func (all *workspaces) reuse(q *queue, bytes uintptr) *workspace {
	all.lock.Lock()
	defer all.lock.Unlock()
	w := q.workspace
	if w == nil || w.bytes < bytes {
		at := all.position(bytes)
		if at == len(all.idle) {
			return nil
		}
		w, all.idleBytes = all.idle[at], all.idleBytes-all.idle[at].bytes
		all.idle = slices.Delete(all.idle, at, at+1)
	}
	w.queue, w.users, q.workspace = q, w.users+1, w
	return w
}

func (all *workspaces) position(bytes uintptr) int {
	at, _ := slices.BinarySearchFunc(all.idle, bytes, func(w *workspace, bytes uintptr) int { return cmp.Compare(w.bytes, bytes) })
	return at
}

// release ends one kernel's use of a workspace. One that failed may have left the header in any state.
func (all *workspaces) release(w *workspace, failed bool) error {
	all.lock.Lock()
	w.users--
	isFree := w.users == 0
	if isFree && w.queue.workspace == w {
		w.queue.workspace = nil
	}
	keeps := isFree && !failed && all.idleBytes+w.bytes <= all.limit
	if keeps {
		all.idle, all.idleBytes = slices.Insert(all.idle, all.position(w.bytes), w), all.idleBytes+w.bytes
	}
	all.lock.Unlock()
	if isFree && !keeps {
		return w.block.Discard()
	}
	return nil
}

// trim gives the idle workspaces back, and reports whether there were any.
func (all *workspaces) trim() (trimmed bool, err error) {
	all.lock.Lock()
	idle := all.idle
	all.idle, all.idleBytes = nil, 0
	all.lock.Unlock()
	for _, w := range idle {
		err = errors.Join(err, w.block.Discard())
	}
	return len(idle) > 0, err
}
