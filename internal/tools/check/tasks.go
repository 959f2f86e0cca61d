package check

import (
	"maps"

	"ferry/internal/core/addr"
	"ferry/internal/core/event"
	"ferry/internal/tools/check/hostwatch"
)

// taskGraph is the target tasks that one thread has not waited for, by the variables of their depend clauses.
type taskGraph struct {
	variables map[addr.Host]*dependents
	ofAll     clock // the last task on omp_all_memory
	lanes     map[*lane]bool

	current     *lane
	dependences []hostwatch.Dependence
}

type dependents struct{ writer, readers clock }

func (o *order) graphOf(thread hostwatch.Thread) *taskGraph {
	if o.threads[thread] == nil {
		if o.threads == nil {
			o.threads = map[hostwatch.Thread]*taskGraph{}
		}
		o.threads[thread] = &taskGraph{variables: map[addr.Host]*dependents{}, lanes: map[*lane]bool{}}
	}
	return o.threads[thread]
}

func (g *taskGraph) predecessors(dependences []hostwatch.Dependence) (all clock) {
	for _, d := range dependences {
		all = all.with(g.ofAll)
		if v := g.variables[d.Address]; v != nil {
			if all = all.with(v.writer); d.Writes {
				all = all.with(v.readers)
			}
		}
		for _, v := range g.variables {
			if !d.IsAll {
				break
			}
			all = all.with(v.writer).with(v.readers)
		}
	}
	return all
}

// begin continues a lane whose last action the task follows, which keeps clocks short.
func (g *taskGraph) begin(dependences []hostwatch.Dependence) {
	follows := g.predecessors(dependences)
	g.current, g.dependences = &lane{}, dependences
	for l, number := range follows {
		if number == l.last && l.last > g.current.last {
			g.current = l
		}
	}
	if g.current.follows = follows; len(g.lanes) > 2*mostPending {
		maps.DeleteFunc(g.lanes, func(l *lane, _ bool) bool { return len(l.pending) == 0 })
	}
	g.lanes[g.current] = true
}

func (g *taskGraph) end() {
	done := g.current.end()
	for _, d := range g.dependences {
		switch v := g.variables[d.Address]; {
		case d.IsAll:
			g.ofAll = done
		case d.Writes:
			g.variables[d.Address] = &dependents{writer: done}
		case v == nil:
			g.variables[d.Address] = &dependents{readers: done}
		default:
			v.readers = v.readers.with(done)
		}
	}
}

func (o *order) completeTasks(thread hostwatch.Thread) {
	for l := range o.graphOf(thread).lanes {
		o.complete(clock{l: l.last})
	}
	g := o.graphOf(thread)
	clear(g.variables)
	clear(g.lanes)
}

// tasks is the checker, as hostwatch calls it.
type tasks struct{ *Checker }

func (t tasks) locked(do func(*order)) {
	t.state.Lock()
	defer t.state.Unlock()
	t.collectHost()
	do(&t.order)
}

func (t tasks) Begun(thread hostwatch.Thread, dependences []hostwatch.Dependence) {
	t.locked(func(o *order) { o.graphOf(thread).begin(dependences) })
}

func (t tasks) Ended(thread hostwatch.Thread) { t.locked(func(o *order) { o.graphOf(thread).end() }) }

func (t tasks) Awaited(thread hostwatch.Thread, dependences []hostwatch.Dependence) {
	t.locked(func(o *order) { o.complete(o.graphOf(thread).predecessors(dependences)) })
}

func (t tasks) AwaitedAll(thread hostwatch.Thread) {
	t.locked(func(o *order) { o.completeTasks(thread) })
}

// actionOf starts a step's action at its first use of the device. It runs on the step's own thread.
func (c *Checker) actionOf(s *step) *action {
	if s.action != nil {
		return s.action
	}
	a := &action{construct: s.construct}
	var isInTask bool
	switch a.thread, a.phase, isInTask = hostwatch.Locate(); {
	case s.lane.IsNamed:
		a.lane, a.phase = c.order.laneNamed(s.lane), hostwatch.Phase{}
	case isInTask:
		a.lane = c.order.graphOf(a.thread).current
	case s.noWait && s.Kind == event.Routine: // its depend objects are not seen, so it may follow any task
		for thread := range c.order.threads {
			c.order.completeTasks(thread)
		}
	}
	var running []*action
	for _, d := range c.devices.Range {
		for _, other := range d.(*checked).running {
			if other.action != nil && other.action.lane == nil {
				running = append(running, other.action)
			}
		}
	}
	s.action, s.unordered = a, c.order.start(a, running)
	return a
}
