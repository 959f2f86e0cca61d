package offload

import (
	"slices"

	"ferry/internal/core/addr"
	"ferry/internal/core/event"
	"ferry/internal/core/memory"
	"ferry/internal/core/request"
)

// effects is what an operation does that a later one could notice, and what it could notice itself.
// What is not known counts as anything.
type effects struct {
	pointers hostRanges // the host memory that its plan reads
	values   hostRanges // that it copies in as it is at the call: firstprivate data
	reads    hostRanges // and that its other copies read
	writes   []hostWrite
	kernelOn reach // it runs a kernel there, which may write any host memory that it can reach

	unplanned   bool // nothing else is known yet
	elsewhere   bool // it is on another device, which no queue of this one can wait for
	creates     bool // it has mappings that end with it
	drains      bool // it has ended mappings that stay in the table until it ends
	holdsCounts bool // its end lowers reference counts
	needsCounts bool // its plan depends on their exact values
	eager       bool // see Order.Eager

	// These matter only to the host, which notices whatever reaches its memory or its output.
	isHost    bool
	copiesOut bool
	prints    bool
	readsLate bool // its copies read the program's memory only when the device gets to them
	isLent    bool // it is given an address of the driver's that is no mapping's
}

// host is what a thread does after its call returns, as a later operation.
var host = effects{isHost: true}

// hostWrite is host memory that a task's copies write.
type hostWrite struct {
	hostRange
	task *Task
	// reachable says that the device can get at the memory by itself. The bytes may arrive there only
	// when the host delivers them, so their place in a queue does not put them before later work.
	reachable bool
}

func (w hostWrite) isPending() bool { return !w.task.done.Load() }

func (w hostWrite) isInReach() bool { return w.reachable && w.isPending() }

// reach tells which host memory a device's kernels can get at.
type reach interface {
	mayReach(hostRange) bool
}

// overlap is how far an operation may go before an earlier one has ended.
type overlap uint8

const (
	apart    overlap = iota // it may not even be planned
	planOnly                // it may be planned, but its copies and its kernel must wait
	together                // it may enter a queue behind the earlier one
)

// allows is the one rule for what may overlap. It is asked before the later operation is planned, and
// again when the plan has shown what it copies. A thread asks it whether it must wait for its construct.
func (e *effects) allows(later *effects) overlap {
	switch {
	case later.isHost && (e.copiesOut || e.prints || e.readsLate || e.isLent):
		return apart
	case e.unplanned, e.creates, e.holdsCounts && later.needsCounts:
		return apart
	case slices.ContainsFunc(later.pointers, e.copiesTo), slices.ContainsFunc(later.values, e.copiesTo):
		return apart
	// An eager plan takes its pointers as they are, and waits by itself if it meets a mapping that drains.
	case !later.eager && (e.drains || slices.ContainsFunc(later.pointers, e.mayWrite)):
		return apart
	case e.elsewhere, slices.ContainsFunc(later.reads, e.mayWrite), slices.ContainsFunc(e.writes, hostWrite.isInReach):
		return planOnly
	}
	return together
}

func (e *effects) copiesTo(r hostRange) bool {
	return slices.ContainsFunc(e.writes, func(w hostWrite) bool { return w.overlaps(r) && w.isPending() })
}

func (e *effects) mayWrite(r hostRange) bool {
	return e.elsewhere || e.copiesTo(r) || e.kernelOn != nil && e.kernelOn.mayReach(r)
}

// inherit adds the effects of another operation that has not ended. Whatever follows one of a chain
// follows all before it.
func (e *effects) inherit(other *effects) {
	e.unplanned, e.creates = e.unplanned || other.unplanned, e.creates || other.creates
	e.drains, e.holdsCounts = e.drains || other.drains, e.holdsCounts || other.holdsCounts
	if other.kernelOn != nil {
		e.kernelOn = other.kernelOn
	}
	if len(e.writes) == 0 {
		e.writes = other.writes // never changed in place
		return
	}
	e.writes = slices.DeleteFunc(slices.Clone(e.writes), func(w hostWrite) bool { return !w.isPending() })
	for _, w := range other.writes {
		if w.isPending() && !slices.Contains(e.writes, w) {
			e.writes = append(e.writes, w)
		}
	}
}

// simplify keeps the list of writes short. The task that they all come before takes them over.
func (e *effects) simplify(last *Task) {
	if len(e.writes) > mostRanges {
		all := hostWrite{hostRange: e.writes[0].hostRange, task: last}
		for _, w := range e.writes {
			all.hostRange, all.reachable = all.join(w.hostRange), all.reachable || w.reachable
		}
		e.writes = []hostWrite{all}
	}
}

// describeItems states the effects that are known before the plan.
func (op *operation) describeItems() {
	e := &op.effects
	*e = effects{pointers: e.pointers[:0], values: e.values, reads: e.reads[:0], eager: op.Plan.Eager, needsCounts: op.Construct == event.ExitData && !op.Plan.Eager}
	for i := range op.Plan.Items {
		switch item := &op.Plan.Items[i]; {
		case item.Type.Has(request.PointerAndObject | request.Attach):
			e.pointers.add(hostRange{item.Base, item.Base + addr.PointerSize})
		case item.Type.Has(request.Private) && !item.Type.Has(request.Literal):
			e.values = append(e.values, hostRange{item.Begin, item.End()})
		}
	}
}

// describePlan adds the effects that the plan has shown.
func (op *operation) describePlan(task *Task) {
	e, isPlanned := &op.effects, op.undo != undoNothing
	if op.kernel != nil || op.Construct == event.Routine { // a routine's device address may be the host's too
		e.kernelOn = op.device
	}
	e.holdsCounts = op.kernel != nil
	e.creates, e.drains = isPlanned && op.kernel != nil && op.Plan.Creates(), isPlanned && op.Plan.Drains()
	for i := range op.in.Segments {
		if r := rangeOf(&op.in.Segments[i]); !e.values.contain(r) {
			e.reads.add(r)
		}
	}
	var written hostRanges
	for i := range op.out.Segments {
		written.add(rangeOf(&op.out.Segments[i]))
	}
	for _, r := range written {
		e.writes = append(e.writes, hostWrite{r, task, op.device.mayReach(r)})
	}
}

// describeToHost states the effects of a planned operation that its own thread could notice. The
// mappings of an exclusive kernel can end before the kernel does.
func (op *operation) describeToHost() *effects {
	e, d := &op.effects, op.device
	*e = effects{
		pointers: e.pointers[:0], values: e.values[:0], reads: e.reads[:0],
		unplanned: op.Construct == event.Routine || op.isIdle() || op.trial.payoff != nil,
		copiesOut: len(op.out.Segments) > 0, readsLate: !d.mover.ReadsAtOnce(&op.in),
	}
	if op.kernel == nil {
		return e
	}
	e.prints, e.creates = op.kernel.resolved.Load().prints, !op.Plan.Exclusive && op.Plan.InTransit()
	for _, word := range op.launch.Args {
		e.isLent = e.isLent || op.launch.Packed && d.mayKnow(word)
	}
	for i := range op.Plan.Items {
		item := &op.Plan.Items[i]
		isPointer := op.Plan.Mapping(i) == nil && (item.Size == addr.PointerSize || !item.Type.Has(request.Literal))
		e.isLent = e.isLent || isPointer && d.mayKnow(uint64(item.Base))
	}
	return e
}

// hostRange is the host's addresses from begin up to end.
type hostRange struct{ begin, end addr.Host }

func rangeOf(s *memory.Segment) hostRange { return hostRange{s.Host, s.Host + addr.Host(s.Size)} }

func (r hostRange) overlaps(other hostRange) bool { return r.begin < other.end && other.begin < r.end }

func (r hostRange) join(other hostRange) hostRange {
	return hostRange{min(r.begin, other.begin), max(r.end, other.end)}
}

// mostRanges bounds the cost of comparing effects. More ranges than this count as one that spans them all.
const mostRanges = 64

type hostRanges []hostRange

func (all *hostRanges) add(r hostRange) {
	switch last := len(*all) - 1; {
	case last >= 0 && (*all)[last].begin <= r.begin && r.begin <= (*all)[last].end:
		(*all)[last] = r.join((*all)[last])
	case last+1 == mostRanges:
		for _, other := range *all {
			r = r.join(other)
		}
		*all = append((*all)[:0], r)
	default:
		*all = append(*all, r)
	}
}

func (all hostRanges) contain(r hostRange) bool {
	return slices.ContainsFunc(all, func(whole hostRange) bool { return whole.begin <= r.begin && r.end <= whole.end })
}
