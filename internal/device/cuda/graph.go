package cuda

import (
	"cmp"
	"maps"
	"slices"
	"sync/atomic"

	"ferry/internal/core/addr"
	"ferry/internal/device"
)

// The driver starts a graph of one kernel in half the time that it takes to launch that kernel. New
// arguments keep most of that gain and a new grid loses it, so a graph serves one shape on one queue.
const (
	// launchesForGraph is about the launches that win back the time that making a graph takes: 60 us,
	// and up to 800 us for the first in a process.
	launchesForGraph = 32
	// mostCounted bounds the shapes that a queue counts launches of. Past it, counting starts afresh.
	mostCounted = 4096
)

// shape is all of a launch but its arguments.
type shape struct {
	kernel         uint64 // its number, since a pointer would keep an unloaded image in memory
	teams, threads [3]uint32
	sharedBytes    uint32
}

// nodeParameters is CUDA_KERNEL_NODE_PARAMS.
type nodeParameters struct {
	function       uintptr
	teams, threads [3]uint32
	sharedBytes    uint32
	_              uintptr // arguments by pointer
	extra          uintptr
	_, _           uintptr // the other way to name a kernel
}

// graph launches one shape. It has no executable if the driver refused to make it.
type graph struct {
	source, node, executable uintptr
	parameters               nodeParameters
	args                     []uint64 // what the executable has now
	unloaded                 atomic.Bool
}

// graphCache is one queue's graphs, and its counts of the shapes that have none.
type graphCache struct {
	made     map[shape]*graph
	launches map[shape]int
}

// graphFor counts a launch, and returns its graph if one pays now and the queue has or can make it.
func (q *queue) graphFor(k *kernel, l *device.Launch, extra uintptr, pays bool) *graph {
	s := shape{k.number, l.Teams, l.Threads, l.SharedBytes}
	g := q.graphs.made[s]
	due := g == nil && q.gpu.graphsLeft.Load() > 0 && q.graphs.count(s) >= launchesForGraph
	if !pays {
		return nil
	}
	if due && q.gpu.takeGraph() {
		g, l.Invested = q.newGraph(k, s, extra), true
	}
	return g
}

// launchGraph enqueues the launch whose arguments the queue holds, if g is a graph for it. A refusal is
// left for an ordinary launch to overcome or to report.
func (q *queue) launchGraph(g *graph) bool {
	if g == nil || g.executable == 0 {
		return false
	}
	if !slices.Equal(g.args, q.args) {
		if q.gpu.status(cuGraphSetKernelNode, g.executable, g.node, uintptr(addr.Of(&g.parameters))) != 0 {
			g.args = g.args[:0] // unknown now
			return false
		}
		g.args = append(g.args[:0], q.args...)
	}
	return q.gpu.status(cuGraphLaunch, g.executable, q.stream) == 0
}

func (c *graphCache) count(s shape) int {
	if len(c.launches) >= mostCounted {
		clear(c.launches)
	}
	c.launches[s]++
	return c.launches[s]
}

func (g *gpu) takeGraph() bool {
	if g.graphsLeft.Add(-1) < 0 {
		g.graphsLeft.Add(1)
		return false
	}
	return true
}

func (q *queue) newGraph(k *kernel, s shape, extra uintptr) *graph {
	g := &graph{
		parameters: nodeParameters{function: k.handle, teams: s.teams, threads: s.threads, sharedBytes: s.sharedBytes, extra: extra},
		args:       slices.Clone(q.args),
	}
	g.build(q.gpu.context)
	maps.DeleteFunc(q.graphs.made, func(_ shape, old *graph) bool { return old.unloaded.Load() })
	q.graphs.made[s] = g
	delete(q.graphs.launches, s)
	k.module.graphs.Push(g)
	return g
}

// build leaves at 0 the handles that the driver does not give.
func (g *graph) build(c context) {
	if g.source = handleOrZero(query[uintptr](c, cuGraphCreate, 0, 0, 0)); g.source != 0 {
		g.node = handleOrZero(query[uintptr](c, cuGraphAddKernelNode, 0, 0, g.source, 0, 0, uintptr(addr.Of(&g.parameters))))
	}
	if g.node != 0 {
		g.executable = handleOrZero(query[uintptr](c, cuGraphInstantiate, 0, 0, g.source, 0))
	}
}

func handleOrZero(handle uintptr, err error) uintptr {
	if err != nil {
		return 0
	}
	return handle
}

// destroyGraphs gives back the graphs of a module's kernels, which will not be launched again.
func (m *module) destroyGraphs() (err error) {
	for g := m.graphs.Pop(); g != nil; g = m.graphs.Pop() {
		if g.executable != 0 {
			err = cmp.Or(err, m.gpu.call(cuGraphExecDestroy, g.executable))
		}
		if g.source != 0 {
			err = cmp.Or(err, m.gpu.call(cuGraphDestroy, g.source))
		}
		g.unloaded.Store(true)
		m.gpu.graphsLeft.Add(1)
	}
	return err
}
