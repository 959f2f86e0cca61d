package recorder

import (
	"testing"
	"time"

	"ferry/internal/event"
	"ferry/internal/stopwatch"
)

func TestHashSeesAnyByteAndTheOrderOfPieces(t *testing.T) {
	for _, size := range []int{65, 4097, 2*pieceBytes + 1} {
		data := make([]byte, size)
		seen := map[uint64]bool{hash(data): true}
		for _, at := range []int{0, size / 2, size - 1} { // in the largest, each starts a piece
			data[at]++
			seen[hash(data)] = true
			data[at]--
		}
		if !seen[hash(make([]byte, size))] || len(seen) != 4 {
			t.Errorf("four contents of %d bytes have %d hashes, or a copy has another", size, len(seen))
		}
	}
}

func TestUntimedKernelTakesItsGaugesMeanUnlessTheHostKnowsBetter(t *testing.T) {
	const us = time.Microsecond
	for _, c := range []struct {
		took, want time.Duration
		waited     bool
	}{
		{30 * us, 20 * us, true},
		{5 * us, 5 * us, true},
		{time.Second, time.Second, true},
		{time.Second, 20 * us, false}, // it may have stood in a queue
	} {
		var g gauge
		g.learn(time.Second) // a first launch loads the kernel
		g.learn(10 * us)
		g.learn(30 * us)
		op := operation{laps: []lap{{gauge: &g}}, watch: stopwatch.Watch{Laps: []stopwatch.Lap{{Kind: event.Launching}}}}
		if op.estimate(c.took, c.waited); op.watch.Laps[0].Duration != c.want {
			t.Errorf("%+v: got %v", c, op.watch.Laps[0].Duration)
		}
	}
}
