package openacc

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"ferry/internal/core/event"
	"ferry/internal/core/offload"
	"ferry/internal/device"
	"ferry/internal/host/spin"
)

// Async names a queue, or is one of the special values.
type Async int32

// The special values, numbered as in openacc.h.
const (
	NoValue      Async = -1 // The thread's default queue.
	Sync         Async = -2
	InitialQueue Async = -3 // The default queue that a thread starts with.
)

// firstDefault is the number of that queue, far from those that programs choose.
const firstDefault Async = 1 << 30

// queues holds, for each async value of one device, the tasks that new work must follow. All
// threads share them (OpenACC 2.7, section 2.16).
type queues struct {
	lock       sync.Mutex
	tails      map[Async][]*offload.Task
	streams    map[Async]*offload.Stream
	hasStreams atomic.Bool
}

func (r *Runtime) queuesOf(d *offload.Device) *queues {
	q, known := r.queues.Load(d)
	if !known {
		q, _ = r.queues.LoadOrStore(d, &queues{tails: map[Async][]*offload.Task{}, streams: map[Async]*offload.Stream{}})
	}
	return q.(*queues)
}

// appendTail appends the tasks that end a queue, less those that tasks already holds.
func (q *queues) appendTail(tasks []*offload.Task, async Async) []*offload.Task {
	q.lock.Lock()
	defer q.lock.Unlock()
	return union(tasks, q.tails[async])
}

func (q *queues) all() []*offload.Task {
	q.lock.Lock()
	defer q.lock.Unlock()
	var all []*offload.Task
	for async, tail := range q.tails {
		if tail = slices.DeleteFunc(tail, (*offload.Task).Succeeded); len(tail) == 0 {
			delete(q.tails, async)
		} else {
			q.tails[async], all = tail, append(all, tail...)
		}
	}
	return all
}

// replace makes later the end of a queue, in place of the earlier tasks that it follows.
func (q *queues) replace(async Async, earlier, later []*offload.Task) {
	q.lock.Lock()
	defer q.lock.Unlock()
	tail := slices.DeleteFunc(q.tails[async], func(task *offload.Task) bool { return slices.Contains(earlier, task) })
	if tail = slices.DeleteFunc(union(tail, later), (*offload.Task).Succeeded); len(tail) == 0 {
		delete(q.tails, async)
	} else {
		q.tails[async] = tail
	}
}

func union(tasks, more []*offload.Task) []*offload.Task {
	for _, task := range more {
		if !slices.Contains(tasks, task) {
			tasks = append(tasks, task)
		}
	}
	return tasks
}

func await(tasks []*offload.Task) error {
	for _, task := range tasks {
		if err := device.Await(task); err != nil {
			return err
		}
	}
	return nil
}

// queue returns the queue that an async value stands for, or Sync.
func (t *Thread) queue(async Async) (Async, error) {
	switch {
	case async == NoValue:
		return t.defaultAsync, nil
	case async == InitialQueue:
		return firstDefault, nil
	case async < InitialQueue:
		return Sync, fmt.Errorf("%d is not an OpenACC async value; a queue's number cannot be negative", async)
	}
	return async, nil
}

// DefaultAsync is acc_get_default_async.
func (t *Thread) DefaultAsync() Async { return t.defaultAsync }

// SetDefaultAsync is acc_set_default_async.
func (t *Thread) SetDefaultAsync(async Async) (err error) {
	t.defaultAsync, err = t.queue(async)
	return err
}

// Waits names queues of one device.
type Waits struct {
	Queues []Async
	All    bool
	// Device is a number among the devices of the current type, or negative for the current device.
	Device int
}

// NoWaits names no queue.
var NoWaits = Waits{Device: -1}

// pending is the work at the ends of some queues of one device.
type pending struct {
	device *offload.Device
	tasks  []*offload.Task
	bound  []boundQueue // libraries may have added to these
}

func (t *Thread) pending(w Waits) (p pending, err error) {
	if !w.All && len(w.Queues) == 0 {
		return p, nil
	}
	if p.device, _, err = t.numbered(w.Device, Current); p.device == nil {
		return p, err
	}
	q := t.runtime.queuesOf(p.device)
	if w.All {
		return pending{p.device, q.all(), q.allStreams()}, nil
	}
	for _, async := range w.Queues {
		if async, err = t.queue(async); err != nil {
			return p, err
		}
		p.tasks = q.appendTail(p.tasks, async)
		if s := q.streamOf(async); s != nil {
			p.bound = append(p.bound, boundQueue{async, s})
		}
	}
	return p, nil
}

func (p pending) await() error {
	err := await(p.tasks)
	for _, b := range p.bound {
		err = cmp.Or(err, device.Await(b.stream))
	}
	return err
}

// asTasks returns tasks that end no sooner than all of the work.
func (t *Thread) asTasks(p pending) ([]*offload.Task, error) {
	for _, b := range p.bound {
		if err := t.fence(p.device, b.async); err != nil {
			return nil, err
		}
		p.tasks = t.runtime.queuesOf(p.device).appendTail(p.tasks, b.async)
	}
	return p.tasks, nil
}

// turn is one directive's use of a queue. It works on a copy of the queue's end, so that no lock
// is held while it runs.
type turn struct {
	queues  *queues // Nil if the directive is synchronous.
	async   Async
	earlier []*offload.Task
	order   offload.Order
	outer   *offload.Order
}

// takeTurn makes the thread's next operations follow the awaited queues, on the queue async. d is nil for the host.
func (t *Thread) takeTurn(u *turn, d *offload.Device, async Async, w Waits) error {
	u.queues = nil
	awaited, err := t.pending(w)
	if err == nil {
		async, err = t.queue(async)
	}
	if err != nil {
		return err
	}
	if t.announceWait(awaited.device, w, laneOf(d, async)); async == Sync || d == nil {
		return cmp.Or(awaited.await(), t.runtime.awaitLibraries(d))
	}
	tasks, err := t.asTasks(awaited)
	if err != nil {
		return err
	}
	u.queues, u.async = t.runtime.queuesOf(d), async
	u.earlier = u.queues.appendTail(u.earlier[:0], async)
	u.order = offload.Order{After: union(tasks, u.earlier), Eager: true, Lane: laneOf(d, async), Stream: u.queues.streamOf(async)}
	u.outer, t.offload.Order = t.offload.Order, &u.order
	if u.order.Stream != nil && len(tasks) > 0 { // the directive may have no work of its own to carry the wait
		return t.offload.Fence(d)
	}
	return nil
}

func (t *Thread) endTurn(u *turn) {
	if u.queues != nil {
		u.queues.replace(u.async, u.earlier, u.order.After)
		t.offload.Order, u.queues = u.outer, nil
	}
}

// onQueue runs work on a queue of the current device, which is nil for the host.
func (t *Thread) onQueue(d *offload.Device, async Async, w Waits, work func() error) error {
	var u turn
	if err := t.takeTurn(&u, d, async, w); err != nil {
		return err
	}
	defer t.endTurn(&u)
	return work()
}

// Wait makes a queue, or for Sync the thread, wait for other queues.
func (t *Thread) Wait(w Waits, async Async) error {
	c, err := t.choice()
	if err != nil {
		return err
	}
	return t.onQueue(c.device, async, w, func() error { return nil })
}

// Test reports whether the queues have completed all their work.
func (t *Thread) Test(w Waits) (bool, error) {
	p, err := t.pending(w)
	for _, task := range p.tasks {
		if done, err := task.Poll(); !done || err != nil {
			return false, err
		}
	}
	for _, b := range p.bound {
		if done, err := b.stream.Poll(); !done || err != nil {
			return false, err
		}
	}
	t.announceWait(p.device, w, event.Lane{})
	return err == nil, err
}

// WaitAny returns the index of a queue that has completed its work, or -1 if all are Sync.
func (t *Thread) WaitAny(w Waits) (int, error) {
	var waiter spin.Waiter
	for slices.ContainsFunc(w.Queues, func(async Async) bool { return async != Sync }) {
		for i, async := range w.Queues {
			if async == Sync {
				continue
			}
			if done, err := t.Test(Waits{Queues: w.Queues[i : i+1], Device: w.Device}); done || err != nil {
				return i, err
			}
		}
		waiter.Step()
	}
	return -1, nil
}
