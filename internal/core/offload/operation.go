package offload

import (
	"cmp"

	"ferry/internal/core/event"
	"ferry/internal/core/memory"
	"ferry/internal/core/request"
	"ferry/internal/device"
)

// operation is one construct or routine on its way through a device. It is used again, so the steady
// path allocates nothing.
type operation struct {
	event.Operation
	device      *Device
	state       state
	undo        undo
	progress    progress
	effects     effects
	mayRunAhead bool          // its thread may, unless its effects forbid it
	source      request.Items // the front's, which hold only during its call

	in, out memory.Batch
	filled  device.Marker // where its new mappings are ready for other constructs

	kernel    *kernel
	launch    device.Launch
	workspace *workspace
	trial     trial

	direct func(device.Queue) error // a routine's work on the device
	moves  []event.Move             // and the same for listeners
	freed  memory.Block             // what it frees when it ends, beside its mappings
}

// state is how far an operation has got. Only step moves it on, whoever drives it: the thread that waits
// for it, one that polls its taskQueue or catches up with it, or a goroutine in the background.
type state uint8

const (
	gathered  state = iota // its items are known
	planned                // the table has changed, and its copies are known
	working                // its copies and its kernel are in a queue
	returning              // the copies that its kernel's end called for are in that queue
	settled                // only end is left
)

// undo says what the table needs from an operation that fails.
type undo uint8

const (
	undoNothing undo = iota
	lowerCounts      // and then finish the plan
	finishPlan       // no more than after a success
)

// step takes the operation to its next state. If the last step left work in q, that work is complete.
func (op *operation) step(q *queue) error {
	switch op.state {
	case gathered:
		op.state = planned
		return op.plan(q)
	case planned:
		if op.isIdle() {
			op.state = settled
			return nil
		}
		op.state = working
		return op.enqueue(q)
	default:
		op.state = settled
		return op.settle(q)
	}
}

func (op *operation) isIdle() bool {
	return op.kernel == nil && op.direct == nil && len(op.in.Segments) == 0 && len(op.out.Segments) == 0
}

// drive takes a planned operation to settled, on a queue that no other thread uses.
func (op *operation) drive(q *queue) (err error) {
	op.awaitClear()
	for err == nil && op.state != settled {
		// A failed call leaves earlier work in the queue, which must not outlive its memory.
		if err = op.step(q); op.state != settled {
			if op.filled != nil && device.Await(op.filled) == nil { // a failure shows in the queue too
				op.open()
			}
			err = cmp.Or(err, device.Await(q))
		}
	}
	return err
}

// enqueue puts in the queue the copies in, the kernel or routine, and the copies that are known to follow.
func (op *operation) enqueue(q *queue) error {
	err := op.send(q)
	if err == nil && op.kernel != nil && !op.Plan.Exclusive && op.Plan.InTransit() {
		op.filled, err = q.Mark(false)
		op.openIfFilled() // a launch may return only when the kernel is done
	}
	switch {
	case err != nil:
	case op.kernel != nil:
		err = op.launchOn(q)
	case op.direct != nil:
		op.announce(q, event.Event{Kind: event.Rewriting, Moves: op.moves})
		err = op.enqueued(q, op.direct(q.Queue))
	}
	if err != nil {
		return err
	}
	return op.fetch(q)
}

func (op *operation) send(q *queue) error {
	if len(op.in.Segments) == 0 {
		return nil
	}
	op.announce(q, event.Event{Kind: event.Sending, Segments: op.in.Segments})
	return op.enqueued(q, op.device.mover.Send(q.Queue, &op.in))
}

func (op *operation) fetch(q *queue) error {
	if len(op.out.Segments) == 0 {
		return nil
	}
	op.announce(q, event.Event{Kind: event.Fetching, Segments: op.out.Segments})
	return op.enqueued(q, op.device.mover.Fetch(q.Queue, &op.out))
}

func (op *operation) openIfFilled() {
	if op.filled != nil {
		if passed, _ := op.filled.Poll(); passed { // a failure shows in the queue too
			op.open()
		}
	}
}

func (op *operation) open() {
	op.Plan.Open()
	op.forgetFilled()
}

func (op *operation) forgetFilled() {
	if op.filled != nil {
		op.filled.Release()
		op.filled = nil
	}
}

// settle delivers what was fetched. A kernel then gives back its counts, which may call for more copies.
func (op *operation) settle(q *queue) error {
	d := op.device
	if event.Heard() {
		op.emit(event.Event{Kind: event.Awaited})
	}
	op.forgetFilled()
	if err := cmp.Or(d.mover.Complete(&op.in), d.mover.Complete(&op.out)); err != nil {
		return err
	}
	if event.Heard() {
		op.emit(event.Event{Kind: event.Settled})
	}
	if op.kernel == nil || op.undo != lowerCounts {
		return nil
	}
	op.undo = finishPlan
	op.reach(Returning)
	if d.Table.Leave(&op.Plan, &op.out); len(op.out.Segments) > 0 {
		op.state = returning
	}
	if len(op.out.Segments)+len(op.Plan.Dead) > 0 { // a kernel that was left running may still use what has ended
		if err := d.catchUp(); err != nil {
			return err
		}
	}
	return op.fetch(q)
}

// end releases whatever the operation holds, and says where a failure happened.
func (op *operation) end(err error) error {
	d, plan := op.device, &op.Plan
	if op.Failed = err != nil; op.Failed {
		err = op.blame(err)
		op.forgetFilled()
		_, _ = d.mover.Abandon(&op.in), d.mover.Abandon(&op.out) // the first failure is the one to report
	}
	op.reach(idle)
	switch {
	case op.undo == lowerCounts && op.Failed:
		d.Table.Abort(plan)
	case op.undo != undoNothing:
		d.Table.Finish(plan)
	}
	if op.kernel != nil && plan.WasWanted() {
		op.kernel.contended.Store(true)
	}
	if freeErr := op.free(); err == nil && freeErr != nil {
		err = op.blame(freeErr)
	}
	if event.Heard() {
		op.emit(event.Event{Kind: event.Ended})
	}
	return err
}

func (op *operation) free() error {
	err := op.freed.Release()
	if op.workspace != nil {
		err = cmp.Or(err, op.device.workspaces.release(op.workspace, op.Failed))
	}
	for i := range op.Plan.Dead {
		dead := &op.Plan.Dead[i]
		if dead.Device != 0 && event.Heard() {
			op.emit(event.Event{Kind: event.Unmapped, Mapping: dead})
		}
		if releaseErr := dead.Block().Release(); err == nil {
			err = releaseErr
		}
	}
	op.freed, op.workspace, op.Plan.Dead = memory.Block{}, nil, op.Plan.Dead[:0]
	return err
}

func (op *operation) blame(err error) error {
	return &ConstructError{
		Construct: op.Construct, Site: op.Plan.Site, Caller: op.Caller, Kernel: op.Kernel,
		Device: op.device, Scene: op.device.sceneOf(err), Err: err,
	}
}

// announce shows listeners the work that is about to enter the queue.
func (op *operation) announce(q *queue, e event.Event) {
	if event.Heard() {
		e.Queue = q.Queue
		op.emit(e)
	}
}

// enqueued tells listeners that the work which they were just shown is in the queue, and returns err.
func (op *operation) enqueued(q *queue, err error) error {
	if event.Heard() {
		op.emit(event.Event{Kind: event.Enqueued, Queue: q.Queue})
	}
	return err
}

func (op *operation) emit(e event.Event) {
	e.Device, e.Operation = op.device.Number, &op.Operation
	event.Emit(e)
}
