package ompt

import (
	"cmp"
	"slices"

	"ferry/internal/core/event"
	"ferry/internal/core/memory"
	"ferry/internal/tools/stopwatch"
)

// The values of ompt_scope_endpoint_t.
const (
	scopeBegin = 1
	scopeEnd   = 2
)

// The values of ompt_target_data_op_t.
const (
	dataAlloc = iota + 1
	dataToDevice
	dataFromDevice
	dataDelete
	dataAssociate
	dataDisassociate
)

// targetKind returns a construct's ompt_target_t.
func targetKind(op *event.Operation) uintptr {
	const noWait = 8
	kind := [...]uintptr{event.Target: 1, event.EnterData: 2, event.ExitData: 3, event.Update: 4, event.Routine: 0}[op.Construct]
	if op.NoWait {
		return kind + noWait
	}
	return kind
}

// action is a data operation, or a kernel if its kind is 0.
type action struct {
	kind                uintptr
	from, fromDevice    uintptr
	to, toDevice, bytes uintptr
	requested, granted  uint32 // a kernel's teams
	id                  uint64
	lap                 int    // of the operation's watch, or noLap
	time                uint64 // of one that has no lap
}

const noLap = -1

// operation is what is kept for one of the runtime's operations.
type operation struct {
	tool   *callbacks
	device *toolDevice
	caller uintptr

	taskData, targetTaskData uintptr
	targetData, hostOpID     uint64 // the tool writes these
	enclosing                action // the one whose callbacks are around the work being enqueued
	batch                    []action

	traced  bool
	taskID  uint64
	begun   uint64
	actions []action
	watch   stopwatch.Watch
}

var operations = event.NewLocal[operation]()

func (op *operation) follow(e *event.Event) {
	host, own := uintptr(hostNumber), uintptr(e.Device)
	switch m := e.Mapping; e.Kind {
	case event.Begun:
		op.begin(e)
	case event.Mapped:
		op.instant(action{kind: dataAlloc, from: uintptr(m.Begin), fromDevice: host, to: uintptr(m.Device), toDevice: own, bytes: m.Size()})
	case event.Unmapped:
		op.instant(action{kind: dataDelete, from: uintptr(m.Device), fromDevice: own, toDevice: none, bytes: m.Size()})
	case event.Associated:
		op.instant(action{kind: dataAssociate, from: uintptr(m.Begin), fromDevice: host, to: uintptr(m.Device), toDevice: own, bytes: m.Size()})
	case event.Disassociated:
		op.instant(action{kind: dataDisassociate, from: uintptr(m.Begin), fromDevice: host, to: uintptr(m.Device), toDevice: own, bytes: m.Size()})
	case event.Sending:
		op.enqueue(e, appendEach(op.batch[:0], e.Segments, func(s memory.Segment) action {
			return action{kind: dataToDevice, from: uintptr(s.Host), fromDevice: host, to: uintptr(s.Device), toDevice: own, bytes: s.Size}
		}))
	case event.Fetching:
		op.enqueue(e, appendEach(op.batch[:0], e.Segments, func(s memory.Segment) action {
			return action{kind: dataFromDevice, from: uintptr(s.Device), fromDevice: own, to: uintptr(s.Host), toDevice: host, bytes: s.Size}
		}))
	case event.Rewriting:
		copies := appendEach(op.batch[:0], e.Moves, func(m event.Move) action {
			return action{kind: dataFromDevice, from: uintptr(m.From), fromDevice: uintptr(m.Source), to: uintptr(m.To), toDevice: own, bytes: m.Size}
		})
		op.enqueue(e, slices.DeleteFunc(copies, func(a action) bool { return a.from == 0 })) // OpenMP 5.1 has no event for a fill
	case event.Launching:
		kernel := action{requested: e.Operation.Teams, granted: e.Launch.Teams[0]}
		if int32(kernel.requested) < 0 {
			kernel.requested = 1
		}
		op.enqueue(e, append(op.batch[:0], kernel))
	case event.Enqueued:
		op.enqueued()
	case event.Ended:
		op.end(e.Operation)
	}
}

func appendEach[T any](actions []action, all []T, describe func(T) action) []action {
	for _, one := range all {
		actions = append(actions, describe(one))
	}
	return actions
}

func (op *operation) begin(e *event.Event) {
	op.device = liveDevice(e.Device)
	op.tool, op.caller, op.traced = registered.Load(), uintptr(e.Operation.Caller), op.device.trace.isRecording()
	op.taskData, op.targetTaskData, op.targetData = 0, 0, 0
	op.actions, op.begun = op.actions[:0], deviceTime(stopwatch.Now())
	op.watch.Reset()
	if e.Operation.Construct == event.Routine {
		return
	}
	joinLibomp()
	op.taskData, op.targetTaskData = op.tool.taskData.call(), op.tool.targetTaskData.call()
	op.taskID = valueAt(op.taskData)
	if op.tool.target.emi == 0 {
		op.targetData = lastID.Add(1)
	}
	op.reportTarget(e.Operation, scopeBegin)
}

func (op *operation) end(ended *event.Operation) {
	if op.traced {
		op.writeTrace(ended)
	}
	if ended.Construct != event.Routine {
		op.reportTarget(ended, scopeEnd)
	}
}

func (op *operation) reportTarget(construct *event.Operation, endpoint uintptr) {
	kind, device := targetKind(construct), op.device.trace.device
	if emi := op.tool.target.emi; emi != 0 {
		emi.call(kind, endpoint, device, op.taskData, op.targetTaskData, addressOf(&op.targetData), op.caller)
	} else {
		op.tool.target.plain.call(kind, endpoint, device, op.taskData, uintptr(op.targetData), op.caller)
	}
}

// instant reports something that the runtime has just done.
func (op *operation) instant(a action) {
	if a.lap = noLap; op.traced {
		a.time = deviceTime(stopwatch.Now())
	}
	op.report(a, scopeBegin)
	op.report(a, scopeEnd)
}

// enqueue reports a batch that goes into a queue as one piece. Tools expect no two of a thread's
// operations to overlap, so only the largest has its begin and end around the work.
func (op *operation) enqueue(e *event.Event, batch []action) {
	if op.batch = batch; len(batch) == 0 {
		return
	}
	for i := range batch {
		batch[i].lap = len(op.watch.Laps)
	}
	op.enclosing = slices.MaxFunc(batch, func(x, y action) int { return cmp.Compare(x.bytes, y.bytes) })
	largest := slices.Index(batch, op.enclosing)
	for i, a := range batch {
		if i != largest {
			op.report(a, scopeBegin)
			op.report(a, scopeEnd)
		}
	}
	op.report(op.enclosing, scopeBegin)
	switch {
	case !op.traced:
	case op.device.immediate:
		op.watch.Start(e, stopwatch.HostClock)
	default:
		op.watch.Start(e, stopwatch.Markers)
	}
}

func (op *operation) enqueued() {
	if len(op.batch) == 0 {
		return
	}
	if op.traced {
		op.watch.Stop()
	}
	op.report(op.enclosing, scopeEnd)
}

// report makes an action's callback for one endpoint. A plain callback comes only at the beginning.
func (op *operation) report(a action, endpoint uintptr) {
	callback := op.tool.dataOp
	if a.kind == 0 {
		callback = op.tool.submit
	}
	if endpoint == scopeBegin {
		if op.hostOpID = 0; callback.emi == 0 {
			op.hostOpID = lastID.Add(1)
		}
	}
	target, id := addressOf(&op.targetData), addressOf(&op.hostOpID)
	switch {
	case callback.emi != 0 && a.kind == 0:
		callback.emi.call(endpoint, target, id, uintptr(a.requested))
	case callback.emi != 0:
		callback.emi.call(endpoint, op.targetTaskData, target, id, a.kind, a.from, a.fromDevice, a.to, a.toDevice, a.bytes, op.caller)
	case endpoint == scopeEnd:
	case a.kind == 0:
		callback.plain.call(uintptr(op.targetData), uintptr(op.hostOpID), uintptr(a.requested))
	default:
		callback.plain.call(uintptr(op.targetData), uintptr(op.hostOpID), a.kind, a.from, a.fromDevice, a.to, a.toDevice, a.bytes, op.caller)
	}
	if endpoint == scopeEnd && op.traced {
		a.id = op.hostOpID
		op.actions = append(op.actions, a)
	}
}
