package recorder

import (
	"testing"
	"time"

	"ferry/internal/core/event"
	"ferry/internal/tools/stopwatch"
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

func TestShorterWorkIsTimedMoreRarely(t *testing.T) {
	const laps = 512_000
	for length, want := range map[time.Duration]int{time.Microsecond: laps / rarest, long / 4: laps / 16, long: laps} {
		var g gauge
		timed := 0
		for range laps {
			if g.wantsTiming() {
				g.learn(length)
				timed++
			}
		}
		if timed < want*3/4 || timed > want*5/4 { // eight standard deviations, or more
			t.Errorf("%d of %d laps of %v were timed, want about %d", timed, laps, length, want)
		}
	}
}

func TestSizesOfOneClassAreWithinAQuarter(t *testing.T) {
	least := uint64(0)
	for size := uint64(1); size < 1<<16; size++ {
		if step := sizeClass(size) - sizeClass(size-1); step == 1 {
			least = size
		} else if step != 0 || size > least+least/4 {
			t.Fatalf("%d is in class %d, and %d in %d", size, sizeClass(size), least, sizeClass(least))
		}
	}
	if last := sizeClass(1<<64 - 1); last >= len(gauges{}[0]) {
		t.Errorf("the largest size is in class %d", last)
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
		if mean := time.Duration(g.mean.Load()); mean != 20*us {
			t.Errorf("%+v: the host's clock has moved the mean to %v", c, mean)
		}
	}
}
