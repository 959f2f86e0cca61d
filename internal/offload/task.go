package offload

import (
	"sync/atomic"

	"ferry/internal/device"
)

// Task is an operation that was started and not waited for. Any thread may poll it.
//
// A small one is enqueued on a lane and completed by whoever polls. One whose copies keep a thread
// busy, or that must see what an earlier one brings back, runs in the background.
type Task struct {
	device *Device
	op     *operation
	done   atomic.Bool
	err    error
	// quiet says that the task's end changes neither host memory nor what is present, so that a task
	// which depends on it can be planned at once and ordered by the queue alone.
	quiet bool

	lane    *lane
	next    *Task
	number  uint64
	filled  device.Marker // its new mappings are ready for other constructs
	worked  device.Marker // its kernel is done
	awaited device.Marker // worked, or the end of the copies after it
	holds   atomic.Int32  // those who need worked

	earlier []*Task     // what it depends on, until it has seen that each has left
	first   [1]*Task    // room for the usual one
	left    atomic.Bool // it has given back the counts that it held

	finished chan struct{} // closed at the end of a background task
}

// Poll reports whether the task is complete, and completes it if the device has.
func (t *Task) Poll() (bool, error) {
	if t.lane != nil && !t.done.Load() {
		t.lane.advance(t)
	}
	if !t.done.Load() {
		return false, nil
	}
	return true, t.err
}

func (t *Task) complete(err error) {
	if t.err = t.op.end(err); t.op.stage != unplanned {
		t.device.deferred.ended.Add(1)
		t.device.deferred.holders.Add(-1)
	}
	t.op.isTask = false
	t.device.deferred.spare.Push(t.op)
	t.op, t.earlier, t.first[0] = nil, nil, nil
	t.done.Store(true)
	t.device.deferred.tasks.Add(-1)
}

// followsAll reports whether the tasks that it depends on have left, or returns the failure of one.
// The queue has only put their work first, and whatever follows this task relies on their ends too.
// Their copies back are not awaited, since those can be behind this task in its lane.
func (t *Task) followsAll() (bool, error) {
	for ; len(t.earlier) > 0; t.earlier = t.earlier[1:] {
		done, err := t.earlier[0].Poll()
		if err != nil || !done && !t.earlier[0].left.Load() {
			return false, err
		}
	}
	return true, nil
}

func (t *Task) hasFailed() bool { return t.done.Load() && t.err != nil }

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
	if t.awaited == t.worked {
		t.unhold()
	} else {
		t.awaited.Release()
	}
	t.releaseFilled()
}

func (t *Task) openIfFilled() {
	if t.filled != nil {
		if passed, _ := t.filled.Poll(); passed { // a failure shows at the next marker too
			t.op.Plan.Open()
			t.releaseFilled()
		}
	}
}

func (t *Task) releaseFilled() {
	if t.filled != nil {
		t.filled.Release()
		t.filled = nil
	}
}

// Order is a line of operations, each of which starts after the ones before it. One thread at a
// time uses it. The zero value is empty.
type Order struct {
	// After is what the next operation waits for. Starting one replaces it with that one's task.
	After []*Task
	// Eager makes a construct's changes to the present table before its call returns, even if the
	// host must then wait for earlier tasks.
	Eager bool
}

// Wait returns when the order's tasks are complete. A nil order has none.
func (o *Order) Wait() error {
	if o == nil {
		return nil
	}
	for _, task := range o.After {
		if err := device.Await(task); err != nil {
			return err
		}
	}
	o.After = o.After[:0]
	return nil
}
