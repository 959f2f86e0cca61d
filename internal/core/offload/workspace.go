package offload

import (
	"cmp"
	"errors"
	"math/bits"
	"slices"

	"ferry/internal/core/addr"
	"ferry/internal/core/mapping"
	"ferry/internal/core/memory"
	"ferry/internal/host/spin"
)

const (
	headerBytes = memory.MaxAlignment
	// Small workspaces come in few sizes, so that most kernels can use the one that is at hand.
	smallestWorkspace = 64 << 10
	largestRounded    = 1 << 20
	// mostIdleWorkspace bounds the bytes that a device keeps for later reductions.
	mostIdleWorkspace = 128 << 20
)

// workspace is where the teams of a kernel combine a reduction: a header, and then a record for each
// team. A kernel leaves the header ready for the next, so those in one queue can share a workspace.
type workspace struct {
	block  memory.Block
	bytes  uintptr // after the header
	header workspaceHeader
	queue  *queue
	users  int
}

// workspaceHeader is what decides the contents of a header, besides its address.
type workspaceHeader struct {
	convention  Convention
	sharedBytes uint32
}

// workspaces are a device's.
type workspaces struct {
	lock             spin.Mutex
	idle             []*workspace // by size
	idleBytes, limit uintptr
}

// workspaceIn returns a workspace for the operation's kernel, which is about to enter q.
func (op *operation) workspaceIn(q *queue, bytes uintptr, header workspaceHeader) (*workspace, error) {
	d := op.device
	if w := d.workspaces.reuse(q, bytes, header); w != nil {
		return w, nil
	}
	if bytes <= largestRounded {
		bytes = max(uintptr(1)<<bits.Len(uint(bytes-1)), smallestWorkspace)
	}
	isHolder := op.isTask() && op.undo != undoNothing
	block, err := d.take(&mapping.Mapping{End: addr.Host(bytes)}, wantedBlock{size: headerBytes + bytes, alignment: memory.MaxAlignment, owners: 1}, isHolder)
	if err != nil {
		return nil, err
	}
	aside, err := d.borrowQueue() // so as not to wait for what is in q
	if err == nil {
		err = writeValue(d, aside.Queue, block.Address, header.convention.WorkspaceHeader(block.Address+headerBytes, header.sharedBytes))
		d.spareQueues.Push(aside)
	}
	if err != nil {
		return nil, errors.Join(err, block.Release())
	}
	d.workspaces.lock.Lock()
	defer d.workspaces.lock.Unlock()
	q.workspace = &workspace{block: block, bytes: bytes, header: header, queue: q, users: 1}
	return q.workspace, nil
}

func (all *workspaces) reuse(q *queue, bytes uintptr, header workspaceHeader) *workspace {
	fits := func(w *workspace) bool { return w != nil && w.bytes >= bytes && w.header == header }
	all.lock.Lock()
	defer all.lock.Unlock()
	w := q.workspace
	if !fits(w) {
		at := slices.IndexFunc(all.idle, fits)
		if at < 0 {
			return nil
		}
		w, all.idleBytes = all.idle[at], all.idleBytes-all.idle[at].bytes
		all.idle = slices.Delete(all.idle, at, at+1)
	}
	w.queue, w.users, q.workspace = q, w.users+1, w
	return w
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
		at, _ := slices.BinarySearchFunc(all.idle, w, func(x, y *workspace) int { return cmp.Compare(x.bytes, y.bytes) })
		all.idle, all.idleBytes = slices.Insert(all.idle, at, w), all.idleBytes+w.bytes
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
