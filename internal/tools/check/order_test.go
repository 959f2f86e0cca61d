package check

import (
	"math/rand/v2"
	"slices"
	"testing"

	"ferry/internal/core/event"
)

// The model keeps, for the host and for each queue, the set of all actions that its next one follows.
func TestAnActionOverlapsExactlyThoseThatNoWaitPutsBeforeIt(t *testing.T) {
	const queues = 4
	for seed := range uint64(50) {
		random, o := rand.New(rand.NewPCG(seed, 0)), order{completed: func(*action) {}}
		var follows [1 + queues][]uint32 // the host's first
		name := func(queue int) event.Lane { return event.Lane{Number: queue, IsNamed: queue > 0} }
		for range 200 {
			queue, awaited := random.IntN(1+queues), 1+random.IntN(queues)
			if random.IntN(3) == 0 {
				o.join(0, &event.Join{Lanes: []event.Lane{name(awaited)}, Into: name(queue)})
				follows[queue] = slices.Compact(slices.Sorted(slices.Values(append(follows[queue], follows[awaited]...))))
				continue
			}
			a := &action{lane: o.laneNamed(name(queue))}
			got := o.start(a, nil)
			var want []uint32
			for number := uint32(1); number < a.number; number++ {
				if !slices.Contains(follows[0], number) && !slices.Contains(follows[queue], number) {
					want = append(want, number)
				}
			}
			if follows[queue] = append(follows[queue], a.number); !slices.Equal(got, want) {
				t.Fatalf("seed %d: action %d on queue %d overlaps %v, and not %v", seed, a.number, queue, got, want)
			}
		}
	}
}

func TestOnlySoManyActionsStayPending(t *testing.T) {
	completed := 0
	o := order{completed: func(*action) { completed++ }}
	for range mostPending + 5 {
		o.start(&action{lane: o.laneNamed(event.Lane{IsNamed: true})}, nil)
	}
	if completed != 5 {
		t.Errorf("%d are complete", completed)
	}
}
