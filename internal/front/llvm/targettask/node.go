package targettask

import (
	"sync/atomic"

	"ferry/internal/core/addr"
)

// node is the start of libomp's kmp_base_depnode_t, a task's place in the graph of dependences.
type node struct {
	successors   addr.Host // a list, newest first, whose cells start with a node's address
	task         addr.Host
	_            [14]uintptr  // its mutexes and its lock
	predecessors atomic.Int32 // that have not ended
}

func (n *node) newestSuccessor() addr.Host {
	if n.successors == 0 {
		return 0
	}
	return *addr.At[addr.Host](n.successors)
}

// variables has a bit for each variable that a probe's tasks depend on.
type variables uint

const (
	varX variables = 1 << iota
	varY
)

// probeTask is a task that does nothing, and lasts until it is finished.
type probeTask struct {
	task, node, event addr.Host
}

// graph is what a probe needs of libomp.
type graph interface {
	start(reads, writes variables) probeTask
	// successors is the task's list, as libomp itself finds it.
	successors(probeTask) addr.Host
	finish(probeTask)
}

// recognizes reports whether a graph's nodes are laid out as node says. It builds a small graph and
// takes it down, and looks for each value where it should be. It follows no pointer that libomp has
// not vouched for.
func recognizes(g graph) bool {
	shows := func(t probeTask, predecessors int32, newestSuccessor addr.Host) bool {
		if t.node == 0 {
			return false
		}
		n := addr.At[node](t.node)
		return n.task == t.task && n.predecessors.Load() == predecessors &&
			n.successors == g.successors(t) && n.newestSuccessor() == newestSuccessor
	}
	x, y := g.start(0, varX), g.start(0, varY)
	known := shows(x, 0, 0) && shows(y, 0, 0)
	both := g.start(varX|varY, 0)
	known = known && shows(x, 0, both.node) && shows(y, 0, both.node) && shows(both, 2, 0)
	one := g.start(varX, 0)
	known = known && shows(x, 0, one.node) && shows(one, 1, 0)
	g.finish(y)
	known = known && shows(both, 1, 0)
	g.finish(x)
	known = known && shows(both, 0, 0) && shows(one, 0, 0)
	g.finish(both)
	g.finish(one)
	return known
}
