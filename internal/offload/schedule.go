package offload

import (
	"cmp"
	"slices"
	"sync/atomic"

	"ferry/internal/device"
	"ferry/internal/event"
	"ferry/internal/memory"
	"ferry/internal/rescue"
	"ferry/internal/spin"
)

const (
	// sharedLanes is how many independent tasks a device can have in flight side by side.
	sharedLanes       = 32
	backgroundWorkers = 16
)

// deferred is a device's means of running tasks.
type deferred struct {
	lanes      [sharedLanes]atomic.Pointer[lane]
	workers    chan struct{} // a place for each background task that is running
	spareLanes spin.Stack[lane]
	spare      spin.Stack[operation]
	tasks      atomic.Int64
	holders    atomic.Int64 // the tasks that are planned, and will end without waiting for memory
	ended      atomic.Int64 // how many of those have
}

// start makes a task of an operation.
func (o *Order) start(op *operation) error {
	d := op.device
	task := &Task{device: d, op: op}
	op.isTask = true
	d.deferred.tasks.Add(1)
	o.After = slices.DeleteFunc(o.After, func(earlier *Task) bool { return earlier.done.Load() && earlier.err == nil })
	err := o.place(task)
	if err != nil {
		task.complete(cmp.Or(o.Wait(), err)) // an earlier task's failure may be the cause
	}
	o.After = append(o.After[:0], task)
	if task.done.Load() {
		return task.err
	}
	return nil
}

func (o *Order) place(task *Task) error {
	op, d := task.op, task.device
	if at := slices.IndexFunc(o.After, (*Task).hasFailed); at >= 0 {
		return o.After[at].err
	}
	if !o.queueSuffices(op) {
		if !o.Eager {
			task.runInBackground(slices.Clone(o.After))
			return nil
		}
		if err := o.Wait(); err != nil {
			return err
		}
	}
	if err := op.plan(nil); err != nil {
		return err
	}
	switch {
	case op.isIdle() && len(o.After) == 0:
		task.complete(nil)
	case op.isBulky():
		task.runInBackground(slices.Clone(o.After))
	default:
		l, err := d.laneAfter(o.After)
		if err != nil {
			return err
		}
		task.lane, task.quiet = l, op.isQuiet()
		l.submit(task, o.After)
	}
	return nil
}

// queueSuffices reports whether op can be planned before the tasks that it depends on have ended.
// An exit cannot: whether it is the last depends on the counts that they hold.
func (o *Order) queueSuffices(op *operation) bool {
	for _, earlier := range o.After {
		if !earlier.quiet || earlier.device != op.device || op.Construct == event.ExitData || op.device.isUnified() {
			return false
		}
	}
	return true
}

func (op *operation) isQuiet() bool {
	return len(op.out.Segments) == 0 && op.Construct != event.ExitData && (op.stage == unplanned || op.kernel == nil || !op.Plan.Creates())
}

// isBulky reports whether the operation's copies would keep the thread that makes them busy.
func (op *operation) isBulky() bool {
	bytes := op.in.Bytes() + op.out.Bytes()
	if op.stage == entered && op.kernel != nil {
		for _, m := range op.Plan.Fresh {
			bytes += m.Size() / 2 // it may come back
		}
	}
	return bytes > memory.BulkBytes
}

// laneAfter returns the lane that ends with one of the tasks, or else the least busy one, with
// its pending count raised.
func (d *Device) laneAfter(after []*Task) (*lane, error) {
	for _, earlier := range after {
		if earlier.lane.tail.Load() == earlier {
			earlier.lane.pending.Add(1)
			return earlier.lane, nil
		}
	}
	var best *lane
	for i := range d.deferred.lanes {
		slot := &d.deferred.lanes[i]
		if slot.Load() == nil {
			fresh, err := d.newLane()
			if err != nil {
				return nil, err
			}
			if !slot.CompareAndSwap(nil, fresh) {
				d.deferred.spareLanes.Push(fresh)
			}
		}
		l := slot.Load()
		if l.pending.CompareAndSwap(0, 1) {
			return l, nil
		}
		if best == nil || l.pending.Load() < best.pending.Load() {
			best = l
		}
	}
	best.pending.Add(1)
	return best, nil
}

// runInBackground does the rest of a task, planned or not, on a thread of the runtime's own.
func (t *Task) runInBackground(after []*Task) {
	t.finished, t.op.Pace = make(chan struct{}), event.Background
	isPlanned := t.op.stage != unplanned || len(t.op.Plan.Items) == 0
	rescue.Go(func() {
		defer close(t.finished)
		var err error
		for _, earlier := range after {
			if earlier.finished != nil {
				<-earlier.finished
			}
			err = cmp.Or(err, device.Await(earlier))
		}
		// Planning can wait for another background task, so it comes before taking a place.
		if err == nil && !isPlanned {
			err = t.op.plan(nil)
		}
		if err == nil {
			err = t.device.executeAside(t.op)
		}
		t.complete(err)
	})
}

func (d *Device) executeAside(op *operation) (err error) {
	d.deferred.workers <- struct{}{}
	defer func() { <-d.deferred.workers }()
	l := d.deferred.spareLanes.Pop()
	if l == nil {
		if l, err = d.newLane(); err != nil {
			return err
		}
	}
	defer d.deferred.spareLanes.Push(l)
	return op.execute(l, false)
}

// nudge completes whatever the device has finished on its shared lanes.
func (d *Device) nudge() {
	for i := range d.deferred.lanes {
		if l := d.deferred.lanes[i].Load(); l != nil {
			l.advance(nil)
		}
	}
}

// awaitHolder waits until a task has given its memory back since the count of ended ones was
// taken, and reports whether one has or will. A task that waits here is no holder meanwhile.
func (d *Device) awaitHolder(ended int64, isTask bool) bool {
	if isTask {
		d.deferred.holders.Add(-1)
		defer d.deferred.holders.Add(1)
	}
	var waiter spin.Waiter
	for d.deferred.holders.Load() > 0 && d.deferred.ended.Load() == ended {
		d.nudge()
		waiter.Step()
	}
	return d.deferred.ended.Load() != ended
}

// drain returns when the device has no task.
func (d *Device) drain() {
	var waiter spin.Waiter
	for d.deferred.tasks.Load() > 0 {
		d.nudge()
		waiter.Step()
	}
}
