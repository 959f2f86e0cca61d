package offload_test

import (
	"errors"
	"slices"
	"syscall"
	"testing"

	"pgregory.net/rapid"

	"ferry/internal/core/addr"
	"ferry/internal/core/event"
	"ferry/internal/core/offload"
	"ferry/internal/core/request"
	"ferry/internal/device"
	"ferry/test/seeded"
	"ferry/test/testdevice"
)

func TestEachKernelRunsAfterThoseThatItDependsOn(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		s := drawSetup(t)
		s.Immediate = false
		r := newRig(s)
		thread, present, absent := r.NewThread(), new(int), new(int)
		must(t, r.data(thread, event.EnterData, itemOf(present, 8, request.To)))
		const count = 120 // more than the lanes, and than a lane's backlog
		var tasks []*offload.Task
		ran, early := make([]bool, count), 0
		chained := rapid.Bool().Draw(t, "chained")
		for i := range count {
			var earlier []int
			if i > 0 && chained {
				earlier = []int{i - 1}
			} else if i > 0 {
				earlier = rapid.SliceOfNDistinct(rapid.IntRange(max(i-6, 0), i-1), 0, min(i, 3), rapid.ID).Draw(t, "after")
			}
			thread.Order = &offload.Order{}
			for _, j := range earlier {
				thread.Order.After = append(thread.Order.After, tasks[j])
			}
			mapped := present
			if oneIn(t, 60) {
				mapped = absent
			}
			must(t, r.target(thread, func(testdevice.Memory, []uint64) {
				for _, j := range earlier {
					if !ran[j] {
						early++
					}
				}
				ran[i] = true
			}, itemOf(mapped, 8, request.To)))
			tasks = append(tasks, thread.Order.After[0])
		}
		for i, task := range tasks {
			if must(t, device.Await(task)); !ran[i] {
				t.Fatalf("task %d is complete, and its kernel has not run", i)
			}
		}
		if must(t, r.backEnd.Misuse()); early > 0 || r.backEnd.Usage().Markers > 0 {
			t.Fatalf("%d dependences were broken, and the device is left with %+v", early, r.backEnd.Usage())
		}
	})
}

// A queue orders the kernels of a chain, but each also holds a count that its end gives back.
func TestAnExitThatFollowsAllTasksThroughOthersEndsTheMapping(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		s := drawSetup(t)
		s.Immediate = false
		r := newRig(s)
		thread, sum := r.NewThread(), new(uint64)
		must(t, r.data(thread, event.EnterData, itemOf(sum, 8, request.To)))
		increment := func(m testdevice.Memory, p []uint64) { m.Store(addr.Device(p[0]), m.Load(addr.Device(p[0]))+1) }
		var last []*offload.Task
		want := 0
		for _, width := range append(rapid.SliceOfN(rapid.IntRange(1, 4), 1, 4).Draw(t, "widths"), 1) {
			var layer []*offload.Task
			for range width {
				thread.Order = &offload.Order{After: slices.Clone(last)}
				must(t, r.target(thread, increment, itemOf(sum, 8, request.To|request.KernelParameter)))
				layer, want = append(layer, thread.Order.After...), want+1
			}
			last = layer
		}
		must(t, errors.Join(r.data(thread, event.ExitData, itemOf(sum, 8, request.From)), thread.Order.Wait()))
		if left := r.device.Table.Snapshot(); *sum != uint64(want) || len(left) > 0 {
			t.Fatalf("the host has %d of %d increments, and the table has %v", *sum, want, left)
		}
	})
}

// A program that does not order its constructs gets unspecified values. The runtime's own
// promises still hold: memory outlives the work that names it, and each side keeps its own pointers.
func TestUnorderedTasksKeepMemoryAliveAndPointersApart(t *testing.T) {
	// The races on the structure are the program's own, so it lies where the race detector does not look.
	page, err := syscall.Mmap(-1, 0, 4096, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	must(t, err)
	seeded.Check(t, func(t *rapid.T) {
		s := drawSetup(t)
		s.Immediate, s.PoolLimit = false, 0
		r := newRig(s)
		thread, array := r.NewThread(), new([4]uint64)
		structure := addr.At[[3]addr.Host](addr.Of(&page[0]))
		*structure = [3]addr.Host{1: addr.Of(array)}
		holder := func(mapType request.MapType) clause { return itemOf(structure, 24, mapType) }
		pointee := itemOf(array, 32, request.To|request.PointerAndObject)
		pointee.Base = addr.Of(&structure[1])
		follow := func(m testdevice.Memory, parameters []uint64) {
			m.Load(addr.Device(m.Load(addr.Device(parameters[0]) + addr.PointerSize)))
		}
		var tasks offload.Order
		// Only one pointee at a time may be attached while kernels follow the pointer.
		must(t, r.data(thread, event.EnterData, itemOf(array, 32, request.To)))
		constructs := []func() error{
			func() error { return r.data(thread, event.EnterData, holder(request.To)) },
			func() error { return r.data(thread, event.EnterData, holder(request.To|request.Always)) },
			func() error { return r.data(thread, event.EnterData, holder(request.To), pointee) },
			func() error { return r.data(thread, event.Update, holder(request.To)) },
			func() error { return r.data(thread, event.Update, holder(request.From)) },
			func() error { return r.data(thread, event.ExitData, holder(request.From)) },
			func() error { return r.data(thread, event.ExitData, holder(request.Delete)) },
			func() error {
				return r.target(thread, follow, holder(request.To|request.From|request.KernelParameter), pointee)
			},
			func() error { return r.target(thread, nothing, holder(request.To|request.From|request.Always)) },
		}
		for _, choice := range rapid.SliceOfN(rapid.IntRange(0, len(constructs)-1), 20, 100).Draw(t, "constructs") {
			thread.Order = &offload.Order{}
			must(t, constructs[choice]())
			tasks.After = append(tasks.After, thread.Order.After...)
		}
		thread.Order = nil
		must(t, errors.Join(tasks.Wait(), r.data(thread, event.ExitData, holder(request.Delete), itemOf(array, 32, request.Delete)), r.backEnd.Misuse()))
		if structure[1] != addr.Of(array) {
			t.Fatalf("the host's pointer has become %v", structure[1])
		}
		if left := r.backEnd.Usage(); left.Global > 0 || left.Markers > 0 {
			t.Fatalf("the device is left with %+v", left)
		}
	})
}
