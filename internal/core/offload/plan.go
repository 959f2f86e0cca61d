package offload

import (
	"ferry/internal/core/event"
	"ferry/internal/core/request"
	"ferry/internal/host/spin"
)

// plan makes the construct's changes to the table, and fills in its copies and its kernel's arguments.
// A task has no queue yet, and passes nil.
func (op *operation) plan(q *queue) (err error) {
	table := &op.device.Table
	switch {
	case len(op.Plan.Items) == 0:
		return nil
	case op.Construct == event.ExitData:
		err = table.Exit(&op.Plan, &op.out)
	case op.Construct == event.Update:
		err = table.Update(&op.Plan, &op.in, &op.out)
	default:
		return op.enter(q)
	}
	if err == nil {
		op.hold(finishPlan)
		if event.Heard() {
			op.emit(event.Event{Kind: event.Planned})
		}
	}
	return err
}

// hold notes that the operation has its plan, and so may keep memory from being freed.
func (op *operation) hold(u undo) {
	if op.undo = u; op.isTask() {
		op.device.deferred.holders.Add(1)
	}
}

func (op *operation) isTask() bool { return op.Plan.Task != nil }

func (op *operation) enter(q *queue) error {
	d, plan := op.device, &op.Plan
	if err := d.Table.Enter(plan); err != nil {
		return err
	}
	op.hold(lowerCounts)
	if err := op.allocate(q); err != nil {
		return err
	}
	if event.Heard() {
		for _, m := range plan.Fresh {
			op.emit(event.Event{Kind: event.Mapped, Mapping: m})
		}
		op.emit(event.Event{Kind: event.Planned})
	}
	d.Table.Transfers(plan, &op.in, &op.out)
	for i := range plan.Items {
		switch item := &plan.Items[i]; {
		case op.kernel != nil && item.Type.Has(request.KernelParameter):
			op.Parameters = append(op.Parameters, uint64(plan.Address(i)))
		case op.kernel == nil && item.Type.Has(request.ReturnParameter):
			op.source.Return(i, plan.Address(i))
			if m := plan.Mapping(i); m != nil {
				d.expose(m.Slab)
			}
			if err := d.runtime.lend(); err != nil {
				return err
			}
		}
	}
	return nil
}

// isClear reports whether the earlier operations that the plan must trail have ended.
func (op *operation) isClear() bool {
	return op.undo == undoNothing || op.device.Table.IsClear(&op.Plan)
}

// awaitClear waits for them. They may be waiting for memory, so meanwhile a task is no holder of any.
func (op *operation) awaitClear() {
	if op.isClear() {
		return
	}
	if op.isTask() {
		op.device.deferred.holders.Add(-1)
		defer op.device.deferred.holders.Add(1)
	}
	for waiter := (spin.Waiter{}); !op.isClear(); waiter.Step() {
		op.device.nudge()
	}
}
