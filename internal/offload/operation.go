package offload

import (
	"cmp"

	"ferry/internal/abi"
	"ferry/internal/device"
	"ferry/internal/event"
	"ferry/internal/memory"
)

// operation is one construct or routine on its way through a device: plan, enqueue, then settle
// each time the queue has caught up, and end. It is used again, so the steady path allocates nothing.
type operation struct {
	event.Operation
	device   *Device
	stage    stage
	isTask   bool
	progress progress
	lists    abi.Lists // the program's arrays, which hold only during its call
	in, out  memory.Batch

	kernel *kernel
	launch device.Launch
	isNear bool // its new mappings are in the lane's pinned memory
	trial  trial
	direct func(device.Queue) error // a routine's work on the device
	moves  []event.Move             // and the same for listeners
}

// stage says what end must undo.
type stage int

const (
	unplanned stage = iota
	entered         // the plan has raised counts that a failure must lower
	planned         // the plan needs only finishing
)

// perform does the whole operation on a lane that is the caller's alone.
func (op *operation) perform(l *lane) error {
	// A kernel keeps its new mappings to itself unless that has made another thread wait. The copies
	// back can then follow it into the queue, and one wait covers everything.
	alone := op.kernel != nil && !op.device.Info.Immediate && !op.kernel.contended.Load()
	var own *lane
	if alone {
		own = l
	}
	err := op.plan(own)
	if err == nil {
		err = op.execute(l, alone)
	}
	op.trial.end(&op.launch)
	return err
}

func (op *operation) execute(l *lane, alone bool) error {
	if op.isIdle() {
		return nil
	}
	err := op.send(l)
	if err == nil && op.kernel != nil && !alone && op.Plan.InTransit() {
		if err = device.Await(l.queue); err == nil {
			op.Plan.Open()
		}
	}
	if err == nil {
		err = op.work(l)
	}
	for again := true; again; {
		// A failed call leaves earlier work in the queue, which must not outlive its memory.
		if err = cmp.Or(err, device.Await(l.queue)); err != nil {
			return err
		}
		again, err = op.settle(l)
	}
	return err
}

func (op *operation) isIdle() bool {
	return op.kernel == nil && op.direct == nil && len(op.in.Segments) == 0 && len(op.out.Segments) == 0
}

// plan makes the construct's changes to the table, and fills in and out. A kernel that is alone
// passes its thread's lane.
func (op *operation) plan(alone *lane) (err error) {
	table := &op.device.Table
	switch {
	case len(op.Plan.Items) == 0:
		return nil
	case op.Construct == event.ExitData:
		err = table.Exit(&op.Plan, &op.out)
	case op.Construct == event.Update:
		err = table.Update(&op.Plan, &op.in, &op.out)
	default:
		return op.enter(alone)
	}
	if err == nil {
		op.hold(planned)
		if event.Heard() {
			op.emit(event.Event{Kind: event.Planned})
		}
	}
	return err
}

// hold notes that the operation has its plan, and so may keep memory from being freed.
func (op *operation) hold(s stage) {
	if op.stage = s; op.isTask {
		op.device.deferred.holders.Add(1)
	}
}

func (op *operation) enter(alone *lane) (err error) {
	d, plan := op.device, &op.Plan
	if err := d.Table.Enter(plan); err != nil {
		return err
	}
	op.hold(entered)
	if alone != nil {
		op.isNear, err = op.placeNear(alone)
	}
	if !op.isNear && err == nil {
		err = d.allocate(plan.Fresh, op.isTask)
	}
	if err != nil {
		return err
	}
	if event.Heard() {
		for _, m := range plan.Fresh {
			op.emit(event.Event{Kind: event.Mapped, Mapping: m})
		}
		op.emit(event.Event{Kind: event.Planned})
	}
	d.Table.Transfers(plan, &op.in, &op.out, alone != nil)
	for i := range op.lists.Count {
		switch itemType := plan.Items[i].Type; {
		case op.kernel != nil && itemType.Has(abi.KernelParameter):
			op.launch.Args = append(op.launch.Args, uint64(plan.Address(i)))
		case op.kernel == nil && itemType.Has(abi.ReturnParameter):
			op.lists.Return(i, plan.Address(i))
		}
	}
	return nil
}

func (op *operation) send(l *lane) error {
	if len(op.in.Segments) == 0 {
		return nil
	}
	if event.Heard() {
		op.emit(event.Event{Kind: event.Sending, Segments: op.in.Segments, Queue: l.queue})
		return op.enqueued(l, op.device.mover.Send(l.queue, &op.in))
	}
	return op.device.mover.Send(l.queue, &op.in)
}

// work enqueues the kernel or the routine, and the copies that are known to follow it.
func (op *operation) work(l *lane) (err error) {
	switch {
	case op.kernel != nil:
		err = op.launchOn(l)
	case op.direct != nil && event.Heard():
		op.emit(event.Event{Kind: event.Rewriting, Moves: op.moves, Queue: l.queue})
		err = op.enqueued(l, op.direct(l.queue))
	case op.direct != nil:
		err = op.direct(l.queue)
	}
	if err != nil {
		return err
	}
	return op.fetch(l)
}

func (op *operation) fetch(l *lane) error {
	if len(op.out.Segments) == 0 {
		return nil
	}
	if event.Heard() {
		op.emit(event.Event{Kind: event.Fetching, Segments: op.out.Segments, Queue: l.queue})
		return op.enqueued(l, op.device.mover.Fetch(l.queue, &op.out))
	}
	return op.device.mover.Fetch(l.queue, &op.out)
}

// settle follows the completion of what was enqueued. It reports whether it has enqueued more: the
// copies that a kernel's exit turned out to need.
func (op *operation) settle(l *lane) (again bool, err error) {
	d := op.device
	if err = cmp.Or(d.mover.Complete(&op.in), d.mover.Complete(&op.out)); err != nil {
		return false, err
	}
	if event.Heard() {
		op.emit(event.Event{Kind: event.Settled})
	}
	if op.kernel == nil || op.stage != entered {
		return false, nil
	}
	op.stage = planned
	op.reach(Returning)
	if d.Table.Leave(&op.Plan, &op.out); len(op.out.Segments) == 0 {
		return false, nil
	}
	return true, op.fetch(l)
}

// end releases whatever the operation holds, and says where a failure happened.
func (op *operation) end(err error) error {
	d, plan := op.device, &op.Plan
	if op.Failed = err != nil; op.Failed {
		err = op.blame(err)
		_, _ = d.mover.Abandon(&op.in), d.mover.Abandon(&op.out) // the first failure is the one to report
	}
	op.reach(idle)
	if op.stage != unplanned {
		if op.stage == entered && err != nil {
			d.Table.Abort(plan)
		} else {
			d.Table.Finish(plan)
		}
		if plan.WasWanted() && op.kernel != nil {
			op.kernel.contended.Store(true)
		}
		if freeErr := op.freeDead(); err == nil && freeErr != nil {
			err = op.blame(freeErr)
		}
	}
	if event.Heard() {
		op.emit(event.Event{Kind: event.Ended})
	}
	return err
}

func (op *operation) freeDead() (err error) {
	for i := range op.Plan.Dead {
		dead := &op.Plan.Dead[i]
		if (dead.Slab != nil || op.isNear) && event.Heard() {
			op.emit(event.Event{Kind: event.Unmapped, Mapping: dead})
		}
		if releaseErr := dead.Block().Release(); err == nil {
			err = releaseErr
		}
	}
	return err
}

func (op *operation) blame(err error) error {
	return &ConstructError{
		Construct: op.Construct, Site: op.Plan.Site, Caller: op.Caller, Kernel: op.Kernel,
		Device: op.device, Scene: op.device.sceneOf(err), Err: err,
	}
}

// enqueued tells listeners that the work which they were just shown is in the queue, and returns err.
func (op *operation) enqueued(l *lane, err error) error {
	op.emit(event.Event{Kind: event.Enqueued, Queue: l.queue})
	return err
}

func (op *operation) emit(e event.Event) {
	e.Device, e.Operation = op.device.Number, &op.Operation
	event.Emit(e)
}
