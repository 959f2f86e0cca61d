package offload

import (
	"cmp"
	"slices"
	"sync/atomic"

	"ferry/internal/core/event"
	"ferry/internal/core/memory"
	"ferry/internal/device"
	"ferry/internal/host/rescue"
	"ferry/internal/host/spin"
)

const (
	// taskQueues is how many independent tasks a device can have in flight side by side.
	taskQueues = 32
	// bulkWorkers is how many large copies it makes at once in the background.
	bulkWorkers = 16
	// mostHeldBack bounds the tasks that wait in the background, as a driver bounds its queues. Past it,
	// the thread that starts a task does the waiting.
	mostHeldBack = 4096
)

// deferred is a device's means of running tasks.
type deferred struct {
	queues   [taskQueues]atomic.Pointer[taskQueue]
	workers  chan struct{} // a place for each large copy that is running
	spare    spin.Stack[operation]
	tasks    atomic.Int64
	heldBack atomic.Int64
	holders  atomic.Int64 // the tasks that are planned, and will end without waiting for memory
	ended    atomic.Int64 // how many of those have
}

// place plans a task and puts it in a taskQueue, or completes it. If that takes a wait which the caller
// does not allow, it reports false, and can be called again.
func (t *Task) place(waits bool) (placed bool, err error) {
	op := t.op
	if waits {
		t.awaitPlaces()
	}
	before := t.inherited()
	if op.state == gathered {
		if before.allows(&op.effects) == apart {
			if !waits && !op.Plan.Eager {
				return false, nil
			}
			before, err = effects{}, t.awaitEarlier()
		}
		if err == nil {
			err = t.plan(&before)
		}
		if err != nil {
			return false, err
		}
	}
	if op.Plan.Eager && op.needsNoOrder() {
		t.complete(op.step(nil))
		return true, nil
	}
	isDriven := op.isBulky() || t.stream != nil && op.needsHost()
	startsLate := isDriven || before.allows(&op.effects) != together
	if !waits && (startsLate || !op.isClear() || slices.ContainsFunc(t.earlier, isUnplaced)) {
		if op.Plan.Eager {
			op.captureValues(&before)
		}
		return false, nil
	}
	if t.awaitPlaces(); startsLate {
		err = cmp.Or(t.awaitEarlier(), device.Await(t.stream))
	}
	if err != nil {
		return false, err
	}
	op.awaitClear()
	if err := t.device.catchUp(); err != nil {
		return false, err
	}
	return true, t.enqueue(isDriven)
}

func isUnplaced(t *Task) bool { return !t.isPlaced() }

// inherited returns the effects of the tasks that t follows, as far as they have not ended.
func (t *Task) inherited() (all effects) {
	for _, earlier := range t.earlier {
		switch {
		case earlier.Succeeded():
		case earlier.hasFailed() || !earlier.stated.Load():
			all.unplanned = true
		default:
			all.inherit(&earlier.effects)
			all.elsewhere = all.elsewhere || earlier.device != t.device
		}
	}
	return all
}

func (t *Task) plan(before *effects) error {
	op := t.op
	err := op.step(nil)
	if op.undo != undoNothing {
		for _, filler := range op.Plan.Follows {
			if filler := filler.(*Task); !slices.Contains(t.earlier, filler) {
				t.earlier = append(t.earlier, filler)
			}
		}
	}
	if err != nil {
		return cmp.Or(t.device.catchUp(), err)
	}
	op.describePlan(t)
	t.effects.inherit(before)
	t.effects.inherit(&op.effects)
	t.effects.simplify(t)
	t.stated.Store(true)
	return nil
}

// needsNoOrder reports whether a planned operation has only changed counts.
func (op *operation) needsNoOrder() bool {
	return op.isIdle() && op.freed.Slab == nil && len(op.Plan.Dead) == 0 && !op.effects.drains &&
		(op.undo == undoNothing || len(op.Plan.Follows) == 0)
}

// isBulky reports whether the operation's copies would keep the thread that makes them busy.
func (op *operation) isBulky() bool {
	bytes := op.in.Bytes() + op.out.Bytes()
	if op.undo == lowerCounts && op.kernel != nil {
		for _, m := range op.Plan.Fresh {
			bytes += m.Size() / 2 // it may come back
		}
	}
	return bytes > memory.BulkBytes || op.device.mover.Occupies(&op.in) || op.device.mover.Occupies(&op.out)
}

// captureValues reads now what the program may change once the call has returned: firstprivate data,
// and whatever small data would have been staged at once had the task not been held back.
func (op *operation) captureValues(before *effects) {
	room := uintptr(memory.BulkBytes)
	op.in.Capture(func(s *memory.Segment) bool {
		if op.effects.values.contain(rangeOf(s)) {
			return true
		}
		if s.Size > room || before.mayWrite(rangeOf(s)) {
			return false
		}
		room -= s.Size
		return true
	})
}

// enqueue puts the task in a taskQueue, unless it needs a thread to drive it to its end.
func (t *Task) enqueue(isDriven bool) error {
	d, op := t.device, t.op
	if at := slices.IndexFunc(t.earlier, (*Task).hasFailed); at >= 0 {
		return t.earlier[at].err
	}
	t.earlier = slices.DeleteFunc(t.earlier, (*Task).Succeeded)
	switch {
	case t.stream != nil && !isDriven:
		t.stream.tasks.pending.Add(1)
		t.stream.tasks.submit(t)
	case op.isIdle() && len(t.earlier) == 0:
		t.complete(op.step(nil))
	case isDriven:
		d.deferred.workers <- struct{}{}
		defer func() { <-d.deferred.workers }()
		q, err := d.borrowQueue()
		if err != nil {
			return err
		}
		if err = op.drive(q); err == nil { // a queue that has failed stays so
			d.spareQueues.Push(q)
		}
		t.complete(err)
	default:
		q, err := d.queueAfter(t.earlier)
		if err != nil {
			return err
		}
		q.submit(t)
	}
	return nil
}

// holdBack leaves the waits of place to a goroutine.
func (t *Task) holdBack() {
	placed := make(chan struct{})
	t.heldBack.Store(&placed)
	t.op.Pace = event.Background
	t.device.deferred.heldBack.Add(1)
	rescue.Go(func() {
		if _, err := t.place(true); err != nil {
			t.fail(err)
		}
		t.device.deferred.heldBack.Add(-1)
		close(placed)
	})
}

// awaitPlaces waits until each task that t follows is in a queue or complete.
func (t *Task) awaitPlaces() {
	for _, earlier := range t.earlier {
		for waiter := (spin.Waiter{}); !earlier.isPlaced(); waiter.Step() {
			if placed := earlier.heldBack.Load(); placed != nil {
				<-*placed
			}
		}
	}
}

func (t *Task) awaitEarlier() error {
	t.awaitPlaces()
	return awaitAll(t.earlier)
}

// nudge completes whatever the device has finished in its task queues.
func (d *Device) nudge() {
	for i := range d.deferred.queues {
		if q := d.deferred.queues[i].Load(); q != nil {
			q.advance(nil)
		}
	}
	d.advanceStreams()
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
