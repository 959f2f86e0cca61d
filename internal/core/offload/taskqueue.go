package offload

import (
	"cmp"
	"sync/atomic"

	"ferry/internal/device"
	"ferry/internal/host/spin"
)

// taskQueue is a queue that carries tasks, and the list of them. It belongs to whoever holds its lock.
type taskQueue struct {
	*queue
	lock    spin.Mutex
	head    *Task
	tail    atomic.Pointer[Task]
	pending atomic.Int32
	// Markers are numbered as their tasks are appended, so one query can vouch for all before it.
	appended, passed uint64
	group            group
	isShared         bool // it is a Stream, so a marker that came late would follow a library's work too
}

// backlog is how many tasks a queue lets wait before a submission retires the older half of them.
const backlog = 32

// queueAfter returns the queue that ends with one of the tasks, or else the least busy one, with
// its pending count raised.
func (d *Device) queueAfter(after []*Task) (*taskQueue, error) {
	for _, earlier := range after {
		if q := earlier.queue.Load(); q != nil && !q.isShared && q.tail.Load() == earlier {
			q.pending.Add(1)
			return q, nil
		}
	}
	var best *taskQueue
	for i := range d.deferred.queues {
		slot := &d.deferred.queues[i]
		if slot.Load() == nil {
			fresh, err := d.newQueue()
			if err != nil {
				return nil, err
			}
			if !slot.CompareAndSwap(nil, &taskQueue{queue: fresh}) {
				d.spareQueues.Push(fresh)
			}
		}
		q := slot.Load()
		if q.pending.CompareAndSwap(0, 1) {
			return q, nil
		}
		if best == nil || q.pending.Load() < best.pending.Load() {
			best = q
		}
	}
	best.pending.Add(1)
	return best, nil
}

// submit enqueues a planned task behind the tasks that it depends on. It takes over one count of
// q.pending.
func (q *taskQueue) submit(task *Task) {
	err := q.markElsewhere(task.earlier)
	q.lock.Lock()
	defer q.lock.Unlock()
	if err == nil {
		err = q.follow(task.earlier)
	}
	if err == nil {
		err = q.start(task)
	}
	if err != nil {
		q.conclude(task, err)
		return
	}
	q.append(task)
	task.queue.Store(q)
	if q.appended%(backlog/2) == 0 && q.appended-q.head.number >= backlog {
		middle := q.head
		for range min((q.appended-q.head.number)/2, backlog) {
			middle = middle.next
		}
		for q.peek(middle); q.head.number <= q.passed && q.stepFirst(); {
		}
	}
}

func (q *taskQueue) follow(after []*Task) (err error) {
	for _, earlier := range after {
		if last := earlier.marked.Load(); earlier.queue.Load() != q && last != nil && last.hold() {
			err = cmp.Or(err, q.After(last.worked))
			last.unhold()
		}
	}
	return err
}

// hasPassed reports whether the queue has passed a task.
func (q *taskQueue) hasPassed(task *Task) (bool, error) {
	if task.number <= q.passed {
		return true, nil
	}
	if task.awaited == nil {
		if err := q.mark(task); err != nil {
			return false, err
		}
		task = task.marked.Load()
	}
	passed, err := task.awaited.Poll()
	if passed {
		q.passed = task.number
	}
	return passed, err
}

// peek notes whether the queue has passed a task. A failure shows again when the task is first.
func (q *taskQueue) peek(task *Task) { _, _ = q.hasPassed(task) }

func (q *taskQueue) append(task *Task) {
	q.appended++
	task.number = q.appended
	if task.next = nil; q.head == nil {
		q.head = task
	} else {
		q.tail.Load().next = task
	}
	q.tail.Store(task)
}

// advance completes the queue's finished tasks, as far as goal if there is one, unless another
// thread is at it.
func (q *taskQueue) advance(goal *Task) {
	if q.pending.Load() == 0 || !q.lock.TryLock() {
		return
	}
	if q.head != nil && q.head.next != nil && q.head.number > q.passed {
		q.peek(q.tail.Load())
	}
	for (goal == nil || !goal.done.Load()) && q.stepFirst() {
	}
	q.lock.Unlock()
}

// stepFirst moves the first task on, and reports whether it could.
func (q *taskQueue) stepFirst() bool {
	task := q.head
	if task == nil {
		return false
	}
	op := task.op
	passed, err := q.hasPassed(task)
	if passed {
		passed, err = task.followsAll()
	}
	if !passed && err == nil {
		op.openIfFilled()
		return false
	}
	q.head, task.next = task.next, nil
	q.group.remove(task)
	task.learnTime(err == nil)
	task.releaseAwaited()
	if err == nil && op.state != settled {
		err = op.step(q.queue)
	}
	if err == nil && op.state != settled {
		if task.awaited, err = q.Mark(false); err == nil {
			task.left.Store(true)
			q.append(task)
			return true
		}
	}
	q.conclude(task, err)
	return true
}

func (q *taskQueue) conclude(task *Task, err error) {
	if err != nil {
		_ = device.Await(q) // what was enqueued before the failure must not outlive its memory
		task.learnTime(false)
	}
	q.pending.Add(-1)
	task.complete(err)
}
