package offload_test

import (
	"errors"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"ferry/internal/abi"
	"ferry/internal/core/event"
	"ferry/internal/core/offload"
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
		must(t, r.data(thread, event.EnterData, itemOf(present, 8, abi.To)))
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
			}, itemOf(mapped, 8, abi.To)))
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
		must(t, r.data(thread, event.EnterData, itemOf(sum, 8, abi.To)))
		increment := func(m testdevice.Memory, p []uint64) { m.Store(abi.DeviceAddr(p[0]), m.Load(abi.DeviceAddr(p[0]))+1) }
		var last []*offload.Task
		want := 0
		for _, width := range append(rapid.SliceOfN(rapid.IntRange(1, 4), 1, 4).Draw(t, "widths"), 1) {
			var layer []*offload.Task
			for range width {
				thread.Order = &offload.Order{After: slices.Clone(last)}
				must(t, r.target(thread, increment, itemOf(sum, 8, abi.To|abi.KernelParameter)))
				layer, want = append(layer, thread.Order.After...), want+1
			}
			last = layer
		}
		must(t, errors.Join(r.data(thread, event.ExitData, itemOf(sum, 8, abi.From)), thread.Order.Wait()))
		if left := r.device.Table.Snapshot(); *sum != uint64(want) || len(left) > 0 {
			t.Fatalf("the host has %d of %d increments, and the table has %v", *sum, want, left)
		}
	})
}

// A program that does not order its constructs gets unspecified values. The runtime's own
// promises still hold: memory outlives the work that names it, and each side keeps its own pointers.
func TestUnorderedTasksKeepMemoryAliveAndPointersApart(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		s := drawSetup(t)
		s.Immediate, s.PoolLimit = false, 0
		r := newRig(s)
		thread, array := r.NewThread(), new([4]uint64)
		structure := &[3]abi.HostAddr{1: abi.AddressOf(array)}
		holder := func(mapType abi.MapType) clause { return itemOf(structure, 24, mapType) }
		pointee := itemOf(array, 32, abi.To|abi.PointerAndObject)
		pointee.Base = abi.AddressOf(&structure[1])
		follow := func(m testdevice.Memory, parameters []uint64) {
			m.Load(abi.DeviceAddr(m.Load(abi.DeviceAddr(parameters[0]) + abi.PointerSize)))
		}
		var tasks offload.Order
		// Only one pointee at a time may be attached while kernels follow the pointer.
		must(t, r.data(thread, event.EnterData, itemOf(array, 32, abi.To)))
		constructs := []func() error{
			func() error { return r.data(thread, event.EnterData, holder(abi.To)) },
			func() error { return r.data(thread, event.EnterData, holder(abi.To|abi.Always)) },
			func() error { return r.data(thread, event.EnterData, holder(abi.To), pointee) },
			func() error { return r.data(thread, event.Update, holder(abi.To)) },
			func() error { return r.data(thread, event.Update, holder(abi.From)) },
			func() error { return r.data(thread, event.ExitData, holder(abi.From)) },
			func() error { return r.data(thread, event.ExitData, holder(abi.Delete)) },
			func() error { return r.target(thread, follow, holder(abi.To|abi.From|abi.KernelParameter), pointee) },
			func() error { return r.target(thread, nothing, holder(abi.To|abi.From|abi.Always)) },
		}
		for _, choice := range rapid.SliceOfN(rapid.IntRange(0, len(constructs)-1), 20, 100).Draw(t, "constructs") {
			thread.Order = &offload.Order{}
			must(t, constructs[choice]())
			tasks.After = append(tasks.After, thread.Order.After...)
		}
		thread.Order = nil
		must(t, errors.Join(tasks.Wait(), r.data(thread, event.ExitData, holder(abi.Delete), itemOf(array, 32, abi.Delete)), r.backEnd.Misuse()))
		if structure[1] != abi.AddressOf(array) {
			t.Fatalf("the host's pointer has become %v", structure[1])
		}
		if left := r.backEnd.Usage(); left.Global > 0 || left.Markers > 0 {
			t.Fatalf("the device is left with %+v", left)
		}
	})
}
