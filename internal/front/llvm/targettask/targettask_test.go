package targettask

import (
	"slices"
	"sync"
	"testing"
	"unsafe"

	"ferry/internal/core/addr"
	"ferry/internal/core/offload"
)

// layout is where a model of libomp keeps a node's fields, in words, and how it fills them.
type layout struct {
	successors, task, predecessors, nodeInCell int

	oldestFirst bool
	count       func(now, atFirst int) int
}

var knownLayout = layout{successors: 0, task: 1, predecessors: 16, count: func(now, _ int) int { return now }}

// model is a graph of dependences, kept as libomp keeps one.
type model struct {
	layout
	tasks   []*modelTask
	writers map[variables]*modelTask
}

type modelTask struct {
	words        [24]addr.Host
	cells        []*[2]addr.Host
	followers    []*modelTask
	now, atFirst int
	finished     bool
}

func (t *modelTask) node() addr.Host { return addr.Of(&t.words) }

func newModel(l layout) *model { return &model{layout: l, writers: map[variables]*modelTask{}} }

func (m *model) after(predecessors ...*modelTask) *modelTask {
	t := &modelTask{now: len(predecessors), atFirst: len(predecessors)}
	for i := range t.words {
		t.words[i] = 1 // not a pointer that can be followed
	}
	m.tasks = append(m.tasks, t)
	t.words[m.layout.successors], t.words[m.task] = 0, addr.Of(&t.finished)
	t.words[m.predecessors] = addr.Host(m.count(t.now, t.atFirst))
	for _, p := range predecessors {
		cell := new([2]addr.Host)
		cell[m.nodeInCell] = t.node()
		p.cells, p.followers = append(p.cells, cell), append(p.followers, t)
		if !m.oldestFirst || len(p.cells) == 1 {
			p.words[m.layout.successors] = addr.Of(cell)
		}
	}
	return t
}

func (m *model) start(reads, writes variables) probeTask {
	var predecessors []*modelTask
	for written, writer := range m.writers {
		if written&(reads|writes) != 0 {
			predecessors = append(predecessors, writer)
		}
	}
	t := m.after(predecessors...)
	m.writers[writes] = t
	return probeTask{task: addr.Of(&t.finished), node: t.node(), event: addr.Host(len(m.tasks) - 1)}
}

func (m *model) successors(t probeTask) addr.Host { return m.tasks[t.event].words[m.layout.successors] }

func (m *model) finish(t probeTask) {
	m.tasks[t.event].finished = true
	for _, follower := range m.tasks[t.event].followers {
		follower.now--
		follower.words[m.predecessors] = addr.Host(m.count(follower.now, follower.atFirst))
	}
}

func TestProbeRecognizesOnlyTheKnownLayoutAndLeavesNoTask(t *testing.T) {
	if offset := unsafe.Offsetof(node{}.predecessors); offset != 128 {
		t.Fatalf("the count is at byte %d", offset)
	}
	for name, change := range map[string]func(*layout){
		"known":                 func(*layout) {},
		"list moved":            func(l *layout) { l.successors = 2 },
		"task moved":            func(l *layout) { l.task = 2 },
		"count moved":           func(l *layout) { l.predecessors++ },
		"cell reordered":        func(l *layout) { l.nodeInCell = 1 },
		"list oldest first":     func(l *layout) { l.oldestFirst = true },
		"count is a flag":       func(l *layout) { l.count = func(now, _ int) int { return min(now, 1) } },
		"count never goes down": func(l *layout) { l.count = func(_, atFirst int) int { return atFirst } },
	} {
		l := knownLayout
		change(&l)
		m := newModel(l)
		if got := recognizes(m); got != (name == "known") {
			t.Errorf("%s: recognized is %v", name, got)
		}
		if slices.ContainsFunc(m.tasks, func(task *modelTask) bool { return !task.finished }) {
			t.Errorf("%s: a task of the probe was not finished", name)
		}
	}
}

// onDevice starts a task with no predecessors.
func onDevice(m *model, h *history) (*modelTask, *record) {
	task := m.after()
	return task, h.add(&offload.Task{}, task.node())
}

func TestTaskFollowsTheWorkOfItsPredecessorsAndNoOther(t *testing.T) {
	m, h := newModel(knownLayout), &history{}
	a, first := onDevice(m, h)
	onDevice(m, h)
	b, second := onDevice(m, h)
	if !h.findPredecessors(m.after(a, b).node()) || !slices.Equal(h.order.After, []*offload.Task{second.work, first.work}) {
		t.Errorf("it follows %v, not %p and %p", h.order.After, second.work, first.work)
	}
}

func TestTaskIsNotStartedBeforeAPredecessorOnTheHost(t *testing.T) {
	m, h := newModel(knownLayout), &history{}
	a, _ := onDevice(m, h)
	if h.findPredecessors(m.after(a, m.after()).node()) {
		t.Error("it may start")
	}
}

func TestTaskWhosePredecessorsHaveEndedIsLeftToLibomp(t *testing.T) {
	if m := newModel(knownLayout); new(history).findPredecessors(m.after().node()) {
		t.Error("it may start")
	}
}

func TestReusedRecordDoesNotStandForItsEarlierTask(t *testing.T) {
	m, h := newModel(knownLayout), &history{}
	a, ended := onDevice(m, h)
	ended.end()
	// Libomp reuses its nodes too.
	if reused := h.add(&offload.Task{}, a.node()); reused != ended {
		t.Fatal("the record was not reused")
	}
	if h.findPredecessors(m.after(a, m.after()).node()) {
		t.Error("one predecessor was counted twice")
	}
}

func TestOnlyTheLatestTasksWithDependencesAreRemembered(t *testing.T) {
	m, h := newModel(knownLayout), &history{}
	oldest, _ := onDevice(m, h)
	for range remembered - 1 {
		onDevice(m, h)
		h.add(&offload.Task{}, 0)
	}
	if !h.findPredecessors(m.after(oldest).node()) {
		t.Error("the oldest was forgotten too soon")
	}
	if onDevice(m, h); h.findPredecessors(m.after(oldest).node()) {
		t.Error("a forgotten predecessor was found")
	}
}

func TestThreadsFindEachRecordByItsHandle(t *testing.T) {
	var threads sync.WaitGroup
	for range 4 {
		threads.Go(func() {
			live := map[uintptr]*offload.Task{}
			for range 500 {
				work := &offload.Task{}
				live[newRecord(work).handle] = work
			}
			for handle, work := range live {
				if len(live) != 500 || handle == 0 || recordOf(handle).work != work {
					t.Errorf("handle %d, of %d, is not its record's", handle, len(live))
				}
				recordOf(handle).end()
			}
		})
	}
	threads.Wait()
}

func TestRoutineIsKnownOnlyOnItsDeviceAndUntilALibraryIsLoaded(t *testing.T) {
	var set routineSet
	seen, sameSlot := routineOn{0x1000, 0}, routineOn{0x2000, 0}
	set.add(seen)
	if !set.has(seen) || set.has(sameSlot) || set.has(routineOn{0x1000, 1}) {
		t.Error("the set does not hold just what was added")
	}
	if set.add(sameSlot); !set.has(sameSlot) || !set.has(seen) {
		t.Error("one routine pushed another out")
	}
	if set.clear(); set.has(seen) {
		t.Error("a routine outlived clear")
	}
}

// chainStep returns what this package does for each region of a chain.
func chainStep(tb testing.TB) func() {
	m, work, key := newModel(knownLayout), &offload.Task{}, routineOn{0x1000, 0}
	first := m.after()
	second := m.after(first)
	offloading.add(key)
	return func() {
		handle := histories.at(3).add(work, first.node()).handle
		if !offloading.has(key) || !histories.at(3).findPredecessors(second.node()) {
			tb.Fatal("the next region may not start")
		}
		recordOf(handle).end()
	}
}

func TestChainOfRegionsAllocatesNothing(t *testing.T) {
	if count := testing.AllocsPerRun(100, chainStep(t)); count != 0 {
		t.Errorf("%v allocations for each region", count)
	}
}

func BenchmarkChainOfRegions(b *testing.B) {
	for step := chainStep(b); b.Loop(); {
		step()
	}
}
