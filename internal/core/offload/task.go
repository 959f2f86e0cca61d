package offload

import (
	"cmp"
	"sync/atomic"

	"ferry/internal/device"
)

// Task is an operation that was started and not waited for. Any thread may poll it.
type Task struct {
	device *Device
	op     *operation
	stream *Stream // its order's
	done   atomic.Bool
	err    error

	earlier []*Task  // what it depends on, until it has seen that each has left
	first   [1]*Task // room for the usual one
	// effects is its own and those of the tasks that it follows. Others may read it once it is stated.
	effects effects
	stated  atomic.Bool
	left    atomic.Bool // it has given back the counts that it held

	heldBack atomic.Pointer[chan struct{}] // closed when the background has queued or completed it
	queue    atomic.Pointer[taskQueue]
	next     *Task
	number   uint64
	marked   atomic.Pointer[Task] // the last of its group, once that has a marker
	worked   device.Marker        // its kernel is done; nil if it is not the last of its group
	awaited  device.Marker        // worked, or the end of the copies after it
	holds    atomic.Int32         // those who need worked
	began    device.Marker        // while its kernel is being timed
	timing   *timing
}

// Poll reports whether the task is complete, and completes it if the device has.
func (t *Task) Poll() (bool, error) {
	if q := t.queue.Load(); q != nil && !t.done.Load() {
		q.advance(t)
	}
	if !t.done.Load() {
		return false, nil
	}
	return true, t.err
}

// Succeeded reports whether the task is known to have completed without an error. It does not poll.
func (t *Task) Succeeded() bool { return t.done.Load() && t.err == nil }

func (t *Task) hasFailed() bool { return t.done.Load() && t.err != nil }

func (t *Task) isPlaced() bool { return t.queue.Load() != nil || t.done.Load() }

func (t *Task) complete(err error) {
	op, all := t.op, &t.device.deferred
	if t.err = op.end(err); op.undo != undoNothing {
		all.ended.Add(1)
		all.holders.Add(-1)
	}
	op.Plan.Task = nil
	all.spare.Push(op)
	t.op, t.earlier, t.first[0] = nil, nil, nil
	t.done.Store(true)
	all.tasks.Add(-1)
}

// fail completes a task that has enqueued nothing. An earlier task's failure may be the cause.
func (t *Task) fail(err error) { t.complete(cmp.Or(t.awaitEarlier(), err)) }

// followsAll reports whether the tasks that it depends on have left, or returns the failure of one.
// The queue has only put their work first, and whatever follows this task relies on their ends too.
// The copies that a kernel's end calls for are not awaited, since those can be behind this task.
func (t *Task) followsAll() (bool, error) {
	for ; len(t.earlier) > 0; t.earlier = t.earlier[1:] {
		done, err := t.earlier[0].Poll()
		if err != nil || !done && !t.earlier[0].left.Load() {
			return false, err
		}
	}
	return true, nil
}

func (t *Task) hold() bool {
	for holds := t.holds.Load(); holds > 0; holds = t.holds.Load() {
		if t.holds.CompareAndSwap(holds, holds+1) {
			return true
		}
	}
	return false
}

func (t *Task) unhold() {
	if t.holds.Add(-1) == 0 {
		t.worked.Release()
	}
}

func (t *Task) releaseAwaited() {
	switch t.awaited {
	case nil:
	case t.worked:
		t.unhold()
	default:
		t.awaited.Release()
	}
}
