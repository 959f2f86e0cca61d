package offload

import (
	"slices"

	"ferry/internal/abi"
	"ferry/internal/event"
	"ferry/internal/mapping"
)

// Thread is what the runtime keeps for one host thread, which alone may use it. It can pass to a
// new thread when its own ends.
type Thread struct {
	ID int
	// Order, when set, makes the thread's constructs and copies start without being waited for.
	Order *Order
	// Caller is the program's address of the call being served, for listeners and reports.
	Caller abi.HostAddr
	// NoWait tells listeners that the construct being served has that clause.
	NoWait bool
	// Dialect is abi.OpenACC if the user wrote the call being served in OpenACC, and otherwise 0.
	// RegionDialect is the same for the compute construct that the thread is in, whose kernels clang
	// launches as it does OpenMP's.
	Dialect, RegionDialect abi.Site

	runtime *Runtime
	lanes   []*lane    // by device number
	spare   *operation // nil while in use: a kernel on the cpu device can call back in
	scratch mapping.Plan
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

// lane returns the thread's own queue on an open device.
func (t *Thread) lane(d *Device) (*lane, error) {
	if t.lanes == nil {
		t.lanes = make([]*lane, len(t.runtime.Devices()))
	}
	if t.lanes[d.Number] == nil {
		l, err := d.newLane()
		if err != nil {
			return nil, err
		}
		t.lanes[d.Number] = l
	}
	return t.lanes[d.Number], nil
}

// begin returns an empty operation on a prepared device.
func (t *Thread) begin(d *Device, construct event.Construct, site abi.Site) *operation {
	op := t.spare
	if t.spare = nil; op == nil {
		if op = d.deferred.spare.Pop(); op == nil {
			op = t.runtime.census.newOperation()
		}
	}
	op.device, op.kernel, op.direct, op.stage, op.isNear = d, nil, nil, unplanned, false
	op.Construct, op.Kernel, op.Thread, op.Caller, op.Failed = construct, "", t.ID, t.Caller, false
	op.Plan.Items, op.Plan.Site, op.Plan.Kernel = op.Plan.Items[:0], site|t.Dialect, construct == event.Target
	return op
}

// run carries out an operation, or starts it if the thread has an Order.
func (t *Thread) run(op *operation) error {
	defers := t.Order != nil && !op.device.Info.Immediate && !t.runtime.inStep.Load()
	if event.Heard() {
		if op.NoWait, op.Pace = t.NoWait, event.Waited; defers {
			op.Pace = event.Queued
		}
		op.emit(event.Event{Kind: event.Begun})
	}
	t.begun++
	op.progress.deferred, op.progress.order = defers, t.begun
	op.reach(Preparing)
	if defers {
		return t.Order.start(op)
	}
	err := t.Order.Wait()
	var own *lane
	if err == nil {
		own, err = t.lane(op.device)
	}
	if err == nil {
		err = op.perform(own)
	}
	err = op.end(err)
	t.spare = op
	return err
}
