package offload

import (
	"cmp"
	"slices"

	"ferry/internal/core/event"
	"ferry/internal/device"
)

// Order is a line of operations, each of which starts after the ones before it. One thread at a
// time uses it. The zero value is empty.
type Order struct {
	// After is what the next operation waits for. Starting one replaces it with that one's task.
	After []*Task
	// Eager makes a construct's changes to the present table, and takes its values, before its call
	// returns, as OpenACC's queues do.
	Eager bool
	// Lane tells listeners what the program calls the order.
	Lane event.Lane
	// Stream, if set, holds the order's operations among a library's.
	Stream *Stream
}

// start makes a task of an operation.
func (o *Order) start(op *operation) error {
	o.After = slices.DeleteFunc(o.After, (*Task).Succeeded)
	task := &Task{device: op.device, op: op, stream: o.Stream}
	task.earlier = append(task.first[:0], o.After...)
	op.Plan.Task, op.Plan.Eager = task, o.Eager
	op.device.deferred.tasks.Add(1)
	op.describeItems()
	if placed, err := task.place(o.Stream != nil || op.device.deferred.heldBack.Load() >= mostHeldBack); err != nil {
		task.fail(err)
	} else if !placed {
		task.holdBack()
	}
	if o.Eager && task.Succeeded() { // it may have had no need to follow them
		return nil
	}
	o.After = append(o.After[:0], task)
	if task.done.Load() {
		return task.err
	}
	return nil
}

// Wait returns when the order's tasks and its stream are complete. A nil order has none.
func (o *Order) Wait() error {
	if o == nil {
		return nil
	}
	err := awaitAll(o.After)
	if err == nil {
		o.After, err = o.After[:0], device.Await(o.Stream)
	}
	return err
}

func awaitAll(tasks []*Task) (err error) {
	for _, task := range tasks {
		err = cmp.Or(err, device.Await(task))
	}
	return err
}
