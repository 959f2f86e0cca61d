package capture

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func TestWhoeverClosesTheGateIsAlone(t *testing.T) {
	g := gate{patience: time.Minute}
	var working atomic.Int32
	var threads sync.WaitGroup
	for thread := range 4 {
		threads.Go(func() {
			for turn := range 300 {
				g.enter()
				closes := turn%7 == thread && g.close()
				if count := working.Add(1); closes && count != 1 || !closes && turn%7 == thread {
					t.Errorf("thread %d has closed the gate: %v, with %d at work", thread, closes, count)
				}
				if working.Add(-1); closes {
					g.open()
				}
				g.leave()
			}
		})
	}
	threads.Wait()
}

func TestAKernelThatWaitsForAnotherThreadIsNotKeptFromIt(t *testing.T) {
	g := gate{patience: time.Millisecond}
	g.enter()
	g.close()
	g.run()
	g.enter()
	if g.close() || !g.disturbed.Load() {
		t.Error("a second launch was let in as if it were alone")
	}
}

func TestARecordingDoesNotWaitForeverForAnotherKernel(t *testing.T) {
	g := gate{patience: time.Millisecond}
	g.enter()
	g.enter()
	if !g.close() || !g.disturbed.Load() {
		t.Error("the launch must be recorded, with a doubt")
	}
}
