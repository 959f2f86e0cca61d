package check

import (
	"maps"
	"slices"

	"ferry/internal/core/event"
	"ferry/internal/tools/check/hostwatch"
)

const (
	// Past this many pending actions, the oldest counts as complete.
	mostPending = 4096
	// rememberedActions is how far back a race can name the other action, and no less than the worker's own memory.
	rememberedActions = 1 << 16
)

// action is an operation that has used a device. Actions are numbered as they start.
type action struct {
	construct
	number    uint32
	lane      *lane // nil if its thread has waited for it
	isPending bool
	copies    []hostCopy // while it is pending

	thread hostwatch.Thread
	phase  hostwatch.Phase
}

func (a *action) isInPhase() bool { return a.phase != hostwatch.Phase{} }

// lane is actions that follow each other: an OpenACC queue, or a chain of target tasks.
type lane struct {
	name    event.Lane // none for a chain
	pending []*action
	last    uint32
	follows clock // what its next action comes after, beside its own
}

// clock has, for some lanes, the number of the last action that something comes after.
type clock map[*lane]uint32

// with returns the union of two clocks, less what is complete. It changes neither.
func (c clock) with(other clock) clock {
	union := clock{}
	for _, part := range []clock{c, other} {
		for l, number := range part {
			if len(l.pending) > 0 && l.pending[0].number <= number {
				union[l] = max(union[l], number)
			}
		}
	}
	return union
}

func (l *lane) end() clock { return l.follows.with(clock{l: l.last}) }

// order knows which actions nothing has put one after the other.
type order struct {
	completed func(*action) // is told of each that is no longer pending

	count    uint32
	actions  []*action // the latest, by number
	oldest   []*action // those that were pending, in order
	busy     map[*lane]bool
	named    map[event.Lane]*lane
	inPhases []*action // the latest of those in parallel regions
	threads  map[hostwatch.Thread]*taskGraph
}

func (o *order) numbered(number uint32) *action {
	if at := int(number-1) % rememberedActions; number > 0 && at < len(o.actions) && o.actions[at].number == number {
		return o.actions[at]
	}
	return nil
}

func (o *order) laneNamed(name event.Lane) *lane {
	if !name.IsNamed {
		return nil
	}
	if o.named[name] == nil {
		if o.named == nil {
			o.named = map[event.Lane]*lane{}
		}
		o.named[name] = &lane{name: name}
	}
	return o.named[name]
}

// start numbers an action, and returns the numbers of the latest earlier ones that it may overlap, in ascending order.
func (o *order) start(a *action, running []*action) (unordered []uint32) {
	o.count++
	if a.number = o.count; len(o.actions) < rememberedActions {
		o.actions = append(o.actions, a)
	}
	o.actions[int(a.number-1)%rememberedActions] = a
	var follows clock
	if a.lane != nil {
		follows = a.lane.end()
	}
	for l := range o.busy {
		for i := len(l.pending) - 1; i >= max(len(l.pending)-mostUnordered, 0) && l.pending[i].number > follows[l]; i-- {
			unordered = append(unordered, l.pending[i].number)
		}
	}
	for _, other := range running {
		unordered = append(unordered, other.number)
	}
	if a.isInPhase() {
		for _, other := range o.inPhases {
			if other.phase == a.phase && other.thread != a.thread {
				unordered = append(unordered, other.number)
			}
		}
		o.inPhases = append(o.inPhases[max(len(o.inPhases)+1-mostUnordered, 0):], a)
	}
	if a.lane != nil {
		o.leavePending(a)
	}
	slices.Sort(unordered)
	unordered = slices.Compact(unordered)
	return unordered[max(len(unordered)-mostUnordered, 0):]
}

func (o *order) leavePending(a *action) {
	if o.busy == nil {
		o.busy = map[*lane]bool{}
	}
	a.isPending, a.lane.last, a.lane.pending, o.busy[a.lane] = true, a.number, append(a.lane.pending, a), true
	if o.oldest = append(o.oldest, a); len(o.oldest) > mostPending {
		o.complete(clock{o.oldest[0].lane: o.oldest[0].number})
		o.oldest = o.oldest[1:]
	}
}

// complete follows a wait by one of the host's threads. It counts for all of them, since their own waits for each other are not all seen.
func (o *order) complete(awaited clock) {
	for l, number := range awaited {
		for ; len(l.pending) > 0 && l.pending[0].number <= number; l.pending = l.pending[1:] {
			l.pending[0].isPending = false
			o.completed(l.pending[0])
		}
		if len(l.pending) == 0 {
			delete(o.busy, l)
		}
	}
}

func (o *order) pendingAmong(numbers []uint32) []uint32 {
	return slices.DeleteFunc(slices.Clone(numbers), func(number uint32) bool {
		a := o.numbered(number)
		return a == nil || !a.isPending
	})
}

// join follows OpenACC's wait.
func (o *order) join(device int, j *event.Join) {
	var awaited clock
	names := j.Lanes
	if j.All {
		names = slices.Collect(maps.Keys(o.named))
	}
	for _, name := range names {
		if l := o.named[name]; l != nil && name.Device == device {
			awaited = awaited.with(l.end())
		}
	}
	if into := o.laneNamed(j.Into); into != nil {
		into.follows = into.follows.with(awaited)
		return
	}
	o.complete(awaited)
	maps.DeleteFunc(o.named, func(_ event.Lane, l *lane) bool { return len(l.end()) == 0 })
}
