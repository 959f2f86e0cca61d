package offload

import (
	"cmp"
	"slices"
	"time"
)

// A marker costs a driver about as much as a launch. So short kernels that follow each other in a queue
// share the marker after the last of them, and none seems to end much later than it does.
const (
	groupSize = 8
	groupTime = mostAhead / 2
)

// group is the tasks at the end of a queue that have no marker after them yet.
type group struct {
	tasks    []*Task
	expected time.Duration
}

// remove forgets a task that ends before its group has a marker.
func (g *group) remove(task *Task) {
	if len(g.tasks) > 0 && g.tasks[0] == task {
		g.tasks = slices.Delete(g.tasks, 0, 1)
	}
}

// start puts a task's work in the queue, as part of a group if it may be.
func (q *taskQueue) start(task *Task) (err error) {
	op, g, expected := task.op, &q.group, unknownTime
	if q.head != nil && !q.isShared && op.isKernelAlone() {
		task.timing, expected = task.device.timings.expect(op)
	}
	if expected > groupTime-g.expected {
		err = q.closeGroup(false)
	}
	if err == nil && task.timing != nil && expected == unknownTime {
		task.began, err = q.Mark(true)
	}
	if err == nil {
		err = op.step(q.queue)
	}
	if err != nil {
		return err
	}
	if g.tasks = append(g.tasks, task); expected <= groupTime && len(g.tasks) < groupSize {
		g.expected += expected
		return nil
	}
	if err = q.closeGroup(task.began != nil); err != nil {
		g.tasks = g.tasks[:len(g.tasks)-1]
	}
	return err
}

// isKernelAlone reports whether a planned operation is a kernel, with no copy and no new mapping.
func (op *operation) isKernelAlone() bool {
	return op.kernel != nil && len(op.in.Segments)+len(op.out.Segments) == 0 && !op.Plan.InTransit()
}

func (q *taskQueue) closeGroup(timed bool) (err error) {
	g := &q.group
	if len(g.tasks) == 0 {
		return nil
	}
	marker, err := q.Mark(timed)
	if err != nil {
		return err
	}
	last := g.tasks[len(g.tasks)-1]
	last.worked, last.awaited = marker, marker
	last.holds.Store(1)
	for _, task := range g.tasks {
		task.marked.Store(last)
	}
	g.tasks, g.expected = slices.Delete(g.tasks, 0, len(g.tasks)), 0
	return nil
}

// mark sees that one of the queue's tasks has a marker after it.
func (q *taskQueue) mark(task *Task) error {
	if task.marked.Load() != nil {
		return nil
	}
	return q.closeGroup(false)
}

// markElsewhere does that for the tasks in other queues. The caller holds no queue's lock.
func (q *taskQueue) markElsewhere(tasks []*Task) (err error) {
	for _, task := range tasks {
		if other := task.queue.Load(); other != nil && other != q && task.marked.Load() == nil {
			other.lock.Lock()
			err = cmp.Or(err, other.mark(task))
			other.lock.Unlock()
		}
	}
	return err
}

// learnTime ends the timing of a task's kernel, if it is being timed.
func (t *Task) learnTime(hasPassed bool) {
	if t.began == nil {
		return
	}
	if hasPassed {
		if took, err := t.worked.Since(t.began); err == nil { // without a time, it stays in a group of its own
			t.device.timings.learn(t.timing, took)
		}
	}
	t.began.Release()
	t.began = nil
}
