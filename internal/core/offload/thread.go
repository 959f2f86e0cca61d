package offload

import (
	"cmp"
	"slices"

	"ferry/internal/core/addr"
	"ferry/internal/core/event"
	"ferry/internal/core/mapping"
	"ferry/internal/core/request"
)

// Thread is what the runtime keeps for one host thread, which alone may use it. It can pass to a
// new thread when its own ends.
type Thread struct {
	ID int
	// Order, when set, makes the thread's constructs and copies start without being waited for.
	Order *Order
	// Caller is the program's address of the call being served, for listeners and reports.
	Caller addr.Host
	// NoWait tells listeners that the construct being served has that clause.
	NoWait bool
	// Dialect is request.OpenACC if the user wrote the call being served in OpenACC, and otherwise 0.
	// RegionDialect is the same for the compute construct that the thread is in, whose kernels clang
	// launches as it does OpenMP's.
	Dialect, RegionDialect request.Site

	runtime *Runtime
	queues  []*queue   // by device number
	spare   *operation // nil while in use: a kernel on the cpu device can call back in
	scratch mapping.Plan
	item    request.Item
	begun   uint64
}

// NewThread returns the state for one more host thread.
func (r *Runtime) NewThread() *Thread {
	r.lock.Lock()
	defer r.lock.Unlock()
	t := &Thread{ID: len(r.threads), runtime: r}
	r.threads = append(slices.Clip(r.threads), t)
	return t
}

// Runtime returns the runtime that the thread belongs to.
func (t *Thread) Runtime() *Runtime { return t.runtime }

// Device returns the device that a routine names, or nil for the host.
func (t *Thread) Device(number int) (*Device, error) {
	d, err := t.runtime.Device(number)
	return d, t.blame(event.Routine, 0, nil, err)
}

// begin returns an empty operation on a prepared device.
func (t *Thread) begin(d *Device, construct event.Construct, site request.Site) *operation {
	op := t.spare
	if t.spare = nil; op == nil {
		if op = d.deferred.spare.Pop(); op == nil {
			op = t.runtime.census.newOperation()
		}
	}
	op.device, op.state, op.undo, op.kernel, op.direct, op.effects.values = d, gathered, undoNothing, nil, nil, op.effects.values[:0]
	op.mayRunAhead = false
	op.Construct, op.Kernel, op.Thread, op.Caller, op.Failed = construct, "", t.ID, t.Caller, false
	op.Plan.Items, op.Plan.Terms = op.Plan.Items[:0], mapping.Terms{Site: site | t.Dialect, Kernel: construct == event.Target}
	return op
}

func (t *Thread) defers(d *Device) bool {
	return t.Order != nil && !d.Info.Immediate && !t.runtime.inStep.Load() && (t.Order.Stream == nil || t.Order.Stream.tasks != nil)
}

// lookup returns a plan for a question to the table. Under an Order it does not wait for a mapping to be filled.
func (t *Thread) lookup(d *Device) *mapping.Plan {
	if t.scratch.Task = nil; t.defers(d) {
		t.scratch.Task = t.Order
	}
	return &t.scratch
}

// run carries out an operation, or starts it if the thread has an Order.
func (t *Thread) run(op *operation) error {
	defers := t.defers(op.device)
	if event.Heard() {
		if op.NoWait, op.Pace, op.Unnoticed = t.NoWait, event.Waited, false; defers {
			op.Pace = event.Queued
		}
		if op.Lane = (event.Lane{}); t.Order != nil {
			op.Lane = t.Order.Lane
		}
		op.emit(event.Event{Kind: event.Begun})
	}
	t.begun++
	op.progress.deferred, op.progress.order = defers, t.begun
	op.reach(Preparing)
	if defers {
		return t.Order.start(op)
	}
	left, err := false, t.Order.Wait()
	if err == nil {
		left, err = t.perform(op)
	}
	if !left {
		err, t.spare = op.end(err), op
	}
	return err
}

// perform does the operation in the thread's own queue. It reports whether it has left it running there.
func (t *Thread) perform(op *operation) (left bool, err error) {
	d := op.device
	q, err := t.queue(d)
	if err != nil {
		return false, err
	}
	// A kernel keeps its new mappings to itself unless that has made another thread wait. The copies
	// back can then follow it into the queue, and one wait covers everything.
	op.Plan.Exclusive = op.kernel != nil && !d.Info.Immediate && !op.kernel.contended.Load()
	op.mayRunAhead = d.admits(t)
	if err = op.step(q); err == nil && event.Heard() {
		op.Unnoticed = d.couldAdmit(t) && op.describeToHost().allows(&host) == together
	}
	switch {
	case err != nil:
		err = cmp.Or(d.catchUp(), err)
	case t.runtime.settings.RunAhead:
		left, err = op.driveOrLeave(q)
	default:
		err = op.drive(q)
	}
	if !left {
		op.trial.end(&op.launch)
	}
	return left, err
}
