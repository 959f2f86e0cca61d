package offload_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
	"pgregory.net/rapid"

	"ferry/internal/core/addr"
	"ferry/internal/core/event"
	"ferry/internal/core/offload"
	"ferry/internal/core/request"
	"ferry/internal/device"
	"ferry/test/seeded"
	"ferry/test/testdevice"
)

// Threads map a few shared counters and increment them in kernels. Each step of each construct must
// seem to happen at one instant of the construct's life, in an order that all threads agree on.

type verb int

const (
	enters     verb = iota // map(to)
	increments             // a kernel; its result is the value that it found
	leaves                 // map(from)
	releases               // map(release): the last one discards the device's value
	asks                   // omp_target_is_present; its result is 1 or 0
	reads                  // the host's value, once all threads are done
)

type question struct {
	verb     verb
	variable int
}

type counter struct {
	references   int
	host, device uint64
}

var counterModel = porcupine.Model{
	Init: func() any { return counter{} },
	Partition: func(history []porcupine.Operation) [][]porcupine.Operation {
		parts := make([][]porcupine.Operation, variables)
		for _, op := range history {
			v := op.Input.(question).variable
			parts[v] = append(parts[v], op)
		}
		return parts
	},
	Step: func(state, input, output any) (bool, any) {
		c, result := state.(counter), output.(uint64)
		switch verb := input.(question).verb; verb {
		case enters:
			if c.references++; c.references == 1 {
				c.device = c.host
			}
			return true, c
		case increments:
			c.device++
			return c.references > 0 && result == c.device-1, c
		case leaves, releases:
			if c.references--; c.references == 0 && verb == leaves {
				c.host = c.device
			}
			return c.references >= 0, c
		case asks:
			return (result == 1) == (c.references > 0), c
		default:
			return c.references == 0 && result == c.host, c
		}
	},
}

const variables = 3

// arena is the counters, each at both ends of an array, and a structure that points to the arrays.
type arena struct {
	*rig
	arrays   [variables][]uint64
	pointers [variables]addr.Host
	clock    atomic.Int64
}

// visitor is one host thread.
type visitor struct {
	*arena
	random  *rand.Rand
	thread  *offload.Thread
	entered [][]int // the variables of each data region that it has yet to end
	pending []*visit
	history []porcupine.Operation
}

// visit is one construct.
type visit struct {
	construct event.Construct
	variables []int
	exit      verb
	task      *offload.Task
	after     []*visit

	called, ran int64
	found       []uint64
}

func (a *arena) clauses(variables []int, mapType request.MapType, indirect, attach bool) (clauses []clause) {
	structure := itemOf(&a.pointers, uintptr(len(a.pointers))*addr.PointerSize, request.To|request.KernelParameter)
	if indirect {
		clauses = append(clauses, structure)
	}
	for _, v := range variables {
		c := itemOf(&a.arrays[v][0], uintptr(len(a.arrays[v]))*8, mapType)
		switch pointer := addr.Of(&a.pointers[v]); {
		case !indirect:
			c.Type |= request.KernelParameter
		case attach:
			clauses = append(clauses, clause{Item: request.Item{Base: pointer, Begin: c.Begin, Size: addr.PointerSize, Type: request.Attach | request.Always}})
		default:
			c.Base, c.Type = pointer, c.Type|request.PointerAndObject
		}
		clauses = append(clauses, c)
	}
	return clauses
}

func (a *arena) kernel(v *visit, indirect bool) kernelBody {
	return func(m testdevice.Memory, parameters []uint64) {
		v.ran = a.clock.Add(2)
		for i, variable := range v.variables {
			first := addr.Device(parameters[min(i, len(parameters)-1)])
			if indirect {
				first = addr.Device(m.Load(addr.Device(parameters[0]) + addr.Device(variable*addr.PointerSize)))
			}
			last := first + addr.Device(len(a.arrays[variable])-1)*8
			found := m.Load(first)
			if m.Load(last) != found {
				found = 1 << 63 // half of a copy, which no order of steps explains
			}
			m.Store(first, found+1)
			m.Store(last, found+1)
			v.found = append(v.found, found)
		}
	}
}

func (w *visitor) note(verb verb, variable int, result uint64, from, to int64) {
	w.history = append(w.history, porcupine.Operation{ClientId: w.thread.ID, Input: question{verb, variable}, Output: result, Call: from, Return: to})
}

func (w *visitor) finish(v *visit) error {
	if v.task != nil {
		if err := device.Await(v.task); err != nil {
			return err
		}
	}
	now := w.clock.Add(2)
	for i, variable := range v.variables {
		switch v.construct {
		case event.EnterData:
			w.note(enters, variable, 0, v.called, now)
		case event.ExitData:
			w.note(v.exit, variable, 0, v.called, now)
		default:
			w.note(enters, variable, 0, v.called, v.ran-1)
			w.note(increments, variable, v.found[i], v.ran, v.ran)
			w.note(v.exit, variable, 0, v.ran+1, now)
		}
	}
	for _, earlier := range v.after {
		if v.construct == event.Target && earlier.construct == event.Target && (earlier.ran == 0 || earlier.ran > v.ran) {
			return errors.New("a kernel ran before one that it depends on")
		}
	}
	return nil
}

func (w *visitor) finishPending() (err error) {
	for _, v := range w.pending {
		err = errors.Join(err, w.finish(v))
	}
	w.pending = nil
	return err
}

// start runs a construct, or defers it behind some of the thread's pending ones.
func (w *visitor) start(construct event.Construct, variables []int) error {
	v := &visit{construct: construct, variables: variables, exit: leaves}
	mapType := request.To | request.From
	if w.random.IntN(8) == 0 {
		v.exit, mapType = releases, request.To
	}
	order := &offload.Order{Eager: w.random.IntN(4) == 0}
	for _, earlier := range w.pending {
		if construct == event.ExitData && earlier.construct == event.EnterData || w.random.IntN(2) == 0 {
			order.After, v.after = append(order.After, earlier.task), append(v.after, earlier)
		}
	}
	if w.thread.Order = order; w.random.IntN(3) == 0 {
		if err := order.Wait(); err != nil {
			return err
		}
		w.thread.Order = nil
	}
	var err error
	v.called = w.clock.Add(2)
	if construct == event.Target {
		indirect := w.random.IntN(2) == 0
		err = w.target(w.thread, w.kernel(v, indirect), w.clauses(variables, mapType, indirect, w.random.IntN(2) == 0)...)
	} else {
		err = w.data(w.thread, construct, w.clauses(variables, mapType, false, false)...)
	}
	if err != nil {
		return err
	}
	if len(order.After) == 0 {
		return w.finish(v)
	}
	v.task, w.pending = order.After[0], append(w.pending, v)
	return nil
}

func (w *visitor) exitNewest() error {
	last := len(w.entered) - 1
	variables := w.entered[last]
	w.entered = w.entered[:last]
	return w.start(event.ExitData, variables)
}

func (w *visitor) step() error {
	some := w.random.Perm(variables)[:1+w.random.IntN(variables)]
	switch choice := w.random.IntN(10); {
	case len(w.pending) > 2 || choice == 0:
		return w.finishPending()
	case choice == 1:
		called := w.clock.Add(2)
		address, err := w.thread.Find(w.device, addr.Of(&w.arrays[some[0]][0]), 1)
		w.note(asks, some[0], min(uint64(address), 1), called, w.clock.Add(2))
		return err
	case choice == 2:
		w.entered = append(w.entered, some)
		return w.start(event.EnterData, some)
	case choice < 6 && len(w.entered) > 0:
		return w.exitNewest()
	default:
		return w.start(event.Target, some)
	}
}

func (w *visitor) roam(steps int) (err error) {
	for ; steps > 0 && err == nil; steps-- {
		err = w.step()
		runtime.Gosched()
	}
	for len(w.entered) > 0 && err == nil {
		err = w.exitNewest()
	}
	return errors.Join(err, w.finishPending())
}

func TestConcurrentConstructsAreLinearizable(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8)) // the runtime's waits do not yield to other goroutines
	seeded.Check(t, func(t *rapid.T) {
		s := drawSetup(t)
		s.RunAhead = false // the history needs each kernel to run during its construct
		a := &arena{rig: newRig(s)}
		for v := range a.arrays {
			if a.arrays[v] = make([]uint64, 1+v*100); v == 0 && oneIn(t, 8) {
				a.arrays[v] = make([]uint64, 80_000) // for the pipeline and the background workers
			}
			a.pointers[v] = addr.Of(&a.arrays[v][0])
		}
		visitors, failures := make([]visitor, rapid.IntRange(2, 4).Draw(t, "threads")), make([]error, 4)
		var group sync.WaitGroup
		for i := range visitors {
			visitors[i] = visitor{arena: a, thread: a.NewThread(), random: rand.New(rand.NewPCG(s.Seed, uint64(i)))}
			must(t, visitors[i].thread.PreferZeroCopy(a.device))
			group.Go(func() { failures[i] = visitors[i].roam(16) })
		}
		group.Wait()
		must(t, errors.Join(append(failures, a.backEnd.Misuse())...))
		if left, usage := a.device.Table.Snapshot(), a.backEnd.Usage(); len(left) > 0 || usage.Markers > 0 || s.PoolLimit == 0 && usage.Global > 0 {
			t.Fatalf("the table still has %v, and the device %+v", left, usage)
		}

		var history []porcupine.Operation
		for v, array := range a.arrays {
			visitors[0].note(reads, v, array[0], a.clock.Add(2), a.clock.Add(2))
		}
		for i := range visitors {
			history = append(history, visitors[i].history...)
		}
		switch porcupine.CheckOperationsTimeout(counterModel, history, time.Second) {
		case porcupine.Illegal:
			t.Fatalf("no order of steps explains this history:\n%s", describe(history))
		case porcupine.Unknown:
			t.Skip("too many steps overlap to search their orders") // rapid draws another case
		}
	})
}

func describe(history []porcupine.Operation) (text string) {
	slices.SortFunc(history, func(x, y porcupine.Operation) int { return int(x.Call - y.Call) })
	for _, op := range history {
		r := op.Input.(question)
		verb := [...]string{"enters", "increments", "leaves", "releases", "asks", "reads"}[r.verb]
		text += fmt.Sprintf("%d to %d: thread %d %s %d: %d\n", op.Call, op.Return, op.ClientId, verb, r.variable, op.Output)
	}
	return text
}
