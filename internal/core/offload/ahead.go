package offload

import (
	"cmp"
	"slices"
	"sync/atomic"
	"time"

	"ferry/internal/core/event"
	"ferry/internal/device"
	"ferry/internal/host/spin"
)

// A thread runs ahead when it returns from a construct whose work is still in its queue. It may do so
// only if the host cannot tell, and everything that could tell calls catchUp first.
const (
	// mostAhead bounds the expected time of that work, and so the error of the program's own clocks.
	mostAhead = time.Millisecond
	// Two groups keep the device busy, and a fault is laid to no more kernels than those.
	mostLeft = 2 * groupSize
)

// ahead is the work that one thread has left running on a device.
type ahead struct {
	contention device.Contention // threads that take turns would only wait for each other's work
	pending    atomic.Bool

	// Whoever holds the lock may add a marker to the queue. Its thread uses it without the lock only
	// when the last operation has a marker.
	lock     spin.Mutex
	queue    *queue
	ops      []leftRunning // oldest first
	expected time.Duration // of them all
	failure  error
}

type leftRunning struct {
	op       *operation
	timing   *timing // nil for copies
	expected time.Duration
	marker   device.Marker // after the last of a group
}

// admits notes that a thread uses the device, and reports whether that thread may run ahead on it.
func (d *Device) admits(t *Thread) bool {
	return d.runtime.settings.RunAhead && !event.Heard() && d.couldAdmit(t)
}

// couldAdmit is admits, were running ahead on and nobody listening.
func (d *Device) couldAdmit(t *Thread) bool {
	return !d.Info.Immediate && d.ahead.contention.IsSoleUser(t.ID) && !d.sharesMemory()
}

// sharesMemory reports whether anything but Ferry might get at memory that the device's kernels use. A
// kernel can find an address anywhere in its data, so one such address counts for every kernel.
func (d *Device) sharesMemory() bool {
	return d.Info.ReachesHost || d.runtime.lent.Load() > 0 || d.otherUsers.Exist()
}

// lend counts memory or a queue that the program is about to know by its address, and waits until the
// program could not tell that anything ran ahead.
func (r *Runtime) lend() error {
	if !r.settings.RunAhead && !event.Heard() {
		return nil
	}
	r.lent.Add(1)
	return r.CatchUp()
}

// takeBack undoes a lend, for what the program can give back.
func (r *Runtime) takeBack() {
	if r.settings.RunAhead || event.Heard() {
		r.lent.Add(-1)
	}
}

// RunsAhead reports whether threads may run ahead at all.
func (r *Runtime) RunsAhead() bool { return r.settings.RunAhead }

// CatchUp returns when nothing that a thread has left running is unfinished.
func (r *Runtime) CatchUp() (err error) {
	if s := r.selected.Load(); s != nil {
		for _, d := range s.devices {
			err = cmp.Or(err, d.catchUp())
		}
	}
	return err
}

func (d *Device) catchUp() error {
	if !d.ahead.pending.Load() {
		return nil
	}
	return d.ahead.catchUp()
}

func (a *ahead) catchUp() error {
	a.lock.Lock()
	defer a.lock.Unlock()
	return a.drain()
}

// nudge ends what the device has finished, unless another thread is at it.
func (a *ahead) nudge() {
	if a.pending.Load() && a.lock.TryLock() {
		defer a.lock.Unlock()
		if a.closeGroup(); a.failure == nil && len(a.ops) > 0 {
			if passed, err := a.ops[len(a.ops)-1].marker.Poll(); passed || err != nil {
				_ = a.drain() // it is kept for whoever catches up next
			}
		}
	}
}

// driveOrLeave takes a planned operation to its end, or leaves it running and reports so.
func (op *operation) driveOrLeave(q *queue) (left bool, err error) {
	d, a := op.device, &op.device.ahead
	if op.awaitClear(); op.isIdle() && len(op.Plan.Dead) == 0 && !op.Plan.Drains() {
		return false, op.step(q) // it has only changed counts
	}
	var record *timing
	expected, mayLeave := unknownTime, false
	if op.mayRunAhead {
		e := op.describeToHost()
		if mayLeave = e.allows(&host) == together; mayLeave || a.pending.Load() && !e.unplanned && !op.isBulky() {
			record, expected = d.timings.expect(op)
		}
	}
	switch {
	case expected <= mostAhead:
		if left, err = a.join(leftRunning{op: op, timing: record, expected: expected}, q, mayLeave); left || err != nil {
			return left, err
		}
	case expected == unknownTime && record != nil:
		err = d.catchUp()
	default:
		err = a.follow(q)
	}
	if err != nil {
		return false, err
	}
	isTimed := record != nil && op.state == planned && !a.pending.Load()
	var began time.Duration
	if isTimed {
		began = spin.Now()
	}
	if err = op.drive(q); err != nil {
		return false, err
	}
	if isTimed && !op.launch.Invested {
		d.timings.learn(record, spin.Now()-began)
	}
	return false, d.catchUp()
}

// follow lets a thread put work of any length in its queue, behind whatever was left running.
func (a *ahead) follow(q *queue) error {
	if !a.pending.Load() {
		return nil
	}
	a.lock.Lock()
	defer a.lock.Unlock()
	if a.queue != q {
		return a.drain()
	}
	a.closeGroup()
	return a.failure
}

// join puts a short operation in the queue. One that may be left gives back its counts at once, and its
// memory lasts until the device has passed it. Any other is awaited, with all before it, and the caller
// drives it on. So is one that another thread has made the last user of data that comes back.
func (a *ahead) join(next leftRunning, q *queue, mayLeave bool) (left bool, err error) {
	if err := next.op.provideWorkspace(q); err != nil { // which catches up if the device is full
		return false, err
	}
	a.lock.Lock()
	defer a.lock.Unlock()
	if a.queue != q || a.failure != nil {
		if err := a.drain(); err != nil {
			return false, err
		}
	}
	// A thread that plans after the counts are given back must find this set.
	a.pending.Store(true)
	a.queue = q
	op := next.op
	if err = op.step(q); err == nil && mayLeave {
		err = op.depart(q)
	}
	if err != nil || !mayLeave || len(op.out.Segments) > 0 {
		if err = cmp.Or(err, device.Await(q)); err == nil {
			a.end(len(a.ops), nil)
		}
		a.closeGroup()
		return false, err
	}
	a.ops, a.expected = append(a.ops, next), a.expected+next.expected
	if count, expected := a.openGroup(); count >= groupSize || expected >= groupTime {
		a.closeGroup()
	}
	for a.failure == nil && (len(a.ops) >= mostLeft || a.expected > mostAhead) {
		a.endGroup()
	}
	return true, a.failure
}

// depart makes the changes to the table that the end of a working operation would make.
func (op *operation) depart(q *queue) error {
	table := &op.device.Table
	if op.kernel != nil && op.undo == lowerCounts {
		op.undo = finishPlan
		if table.Depart(&op.Plan, &op.out); len(op.out.Segments) > 0 {
			op.state = returning
			return op.fetch(q)
		}
	} else if op.undo != undoNothing {
		op.undo = finishPlan
		table.Finish(&op.Plan)
	}
	return nil
}

func (a *ahead) openGroup() (count int, expected time.Duration) {
	for _, left := range slices.Backward(a.ops) {
		if left.marker != nil {
			break
		}
		count, expected = count+1, expected+left.expected
	}
	return count, expected
}

func (a *ahead) closeGroup() {
	if last := len(a.ops) - 1; last >= 0 && a.ops[last].marker == nil && a.failure == nil {
		var err error
		if a.ops[last].marker, err = a.queue.Mark(false); err != nil {
			a.end(len(a.ops), cmp.Or(device.Await(a.queue), err))
		}
	}
}

// endGroup waits for the oldest group. If that takes far longer than expected, nothing else is left
// running, and the kernels must show again that they are short.
func (a *ahead) endGroup() {
	count := slices.IndexFunc(a.ops, func(left leftRunning) bool { return left.marker != nil }) + 1
	if count == 0 {
		a.closeGroup()
		return
	}
	began := spin.Now()
	err := device.Await(a.ops[count-1].marker)
	if err == nil && spin.Now()-began > a.expected+mostAhead {
		for _, left := range a.ops {
			left.op.device.timings.distrust(left.timing)
		}
		a.closeGroup()
		if count = len(a.ops); count > 0 {
			err = device.Await(a.ops[count-1].marker)
		}
	}
	if err != nil {
		count = len(a.ops)
	}
	a.end(count, err)
}

// drain waits for all that was left running.
func (a *ahead) drain() error {
	a.closeGroup()
	for len(a.ops) > 0 {
		a.endGroup()
	}
	a.pending.Store(a.failure != nil)
	return a.failure
}

// end ends the oldest operations, which the device has passed or failed.
func (a *ahead) end(count int, failure error) {
	for _, left := range a.ops[:count] {
		if left.marker != nil {
			left.marker.Release()
		}
		op, err := left.op, failure
		if err == nil {
			err = op.step(a.queue)
		}
		a.failure, a.expected = cmp.Or(a.failure, op.end(err)), a.expected-left.expected
		op.device.deferred.spare.Push(op)
	}
	a.ops = slices.Delete(a.ops, 0, count)
}
