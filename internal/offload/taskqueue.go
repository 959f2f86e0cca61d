package offload

import (
	"cmp"
	"sync/atomic"

	"ferry/internal/device"
	"ferry/internal/memory"
	"ferry/internal/spin"
)

// lane is a queue and what its kernels share. It is one thread's own, or it carries deferred tasks
// and belongs to whoever holds its lock.
type lane struct {
	queue          device.Queue
	reduction      memory.Block
	reductionBytes uintptr
	near           *nearSpace

	lock    spin.Mutex
	head    *Task
	tail    atomic.Pointer[Task]
	pending atomic.Int32
	// Markers are numbered as their tasks are appended, so one query can vouch for all before it.
	appended, passed uint64
}

func (d *Device) newLane() (*lane, error) {
	queue, err := d.BackEnd.NewQueue()
	if err != nil {
		return nil, err
	}
	return &lane{queue: queue}, nil
}

// backlog is how many tasks a lane lets wait before a submission retires the older half of them.
const backlog = 32

// submit enqueues a planned task behind the tasks that it depends on. It takes over one count of
// l.pending.
func (l *lane) submit(task *Task, after []*Task) {
	l.lock.Lock()
	defer l.lock.Unlock()
	op := task.op
	err := l.follow(after)
	if err == nil {
		err = op.send(l)
	}
	if err == nil && op.kernel != nil && op.Plan.InTransit() {
		task.filled, err = l.queue.Mark(false)
	}
	if err == nil {
		err = op.work(l)
	}
	if err == nil {
		task.worked, err = l.queue.Mark(false)
	}
	if err != nil {
		l.conclude(task, err)
		return
	}
	task.awaited, task.earlier = task.worked, append(task.first[:0], after...)
	task.holds.Store(1)
	l.append(task)
	if l.appended%(backlog/2) == 0 && l.appended-l.head.number >= backlog {
		middle := l.head
		for range min((l.appended-l.head.number)/2, backlog) {
			middle = middle.next
		}
		for l.peek(middle); l.head.number <= l.passed && l.step(); {
		}
	}
}

func (l *lane) follow(after []*Task) (err error) {
	for _, earlier := range after {
		if earlier.lane != l && earlier.hold() {
			err = cmp.Or(err, l.queue.After(earlier.worked))
			earlier.unhold()
		}
	}
	return err
}

// peek notes whether the queue has passed a task. A failure shows again when the task is first.
func (l *lane) peek(task *Task) {
	if task.number > l.passed {
		if passed, _ := task.awaited.Poll(); passed {
			l.passed = task.number
		}
	}
}

func (l *lane) append(task *Task) {
	l.appended++
	task.number = l.appended
	if task.next = nil; l.head == nil {
		l.head = task
	} else {
		l.tail.Load().next = task
	}
	l.tail.Store(task)
}

// advance completes the lane's finished tasks, as far as goal if there is one, unless another
// thread is at it.
func (l *lane) advance(goal *Task) {
	if l.pending.Load() == 0 || !l.lock.TryLock() {
		return
	}
	if l.head != nil && l.head.next != nil && l.head.number > l.passed {
		l.peek(l.tail.Load())
	}
	for (goal == nil || !goal.done.Load()) && l.step() {
	}
	l.lock.Unlock()
}

// step moves the first task on, and reports whether it could.
func (l *lane) step() bool {
	task := l.head
	if task == nil {
		return false
	}
	passed := task.number <= l.passed
	var err error
	if !passed {
		passed, err = task.awaited.Poll()
	}
	if passed {
		passed, err = task.followsAll()
	}
	if !passed && err == nil {
		task.openIfFilled()
		return false
	}
	l.head = task.next
	task.releaseAwaited()
	again := false
	if err == nil {
		again, err = task.op.settle(l)
	}
	if again && err == nil {
		if task.awaited, err = l.queue.Mark(false); err == nil {
			task.left.Store(true)
			l.append(task)
			return true
		}
	}
	l.conclude(task, err)
	return true
}

func (l *lane) conclude(task *Task, err error) {
	if err != nil {
		_ = device.Await(l.queue) // what was enqueued before the failure must not outlive its memory
	}
	task.releaseFilled()
	l.pending.Add(-1)
	task.complete(err)
}
