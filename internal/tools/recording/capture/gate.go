package capture

import (
	"sync/atomic"
	"time"

	"ferry/internal/host/spin"
)

// patience is how long a kernel may keep other threads out, or keep a recording waiting. It may be waiting for them.
const patience = 10 * time.Second

// gate gives a recorded launch the devices to itself, so that nothing else changes or frees the memory that it reads.
// Every operation is inside the gate from its beginning to its end.
type gate struct {
	patience  time.Duration
	inside    atomic.Int32
	closed    atomic.Bool
	began     atomic.Int64 // when the recorded kernel was launched, or 0 while none runs
	disturbed atomic.Bool  // patience has run out, so others are inside too
}

func (g *gate) enter() {
	var waiter spin.Waiter
	for g.inside.Add(1); g.keepsOut(); g.inside.Add(1) {
		for g.leave(); g.keepsOut(); waiter.Step() {
			if began := g.began.Load(); began != 0 && spin.Now()-time.Duration(began) > g.patience {
				g.disturbed.Store(true)
			}
		}
	}
}

func (g *gate) keepsOut() bool { return g.closed.Load() && !g.disturbed.Load() }

func (g *gate) leave() { g.inside.Add(-1) }

// close returns when the caller alone is inside. It gives up if another has closed the gate and was disturbed.
func (g *gate) close() bool {
	for !g.closed.CompareAndSwap(false, true) {
		if g.disturbed.Load() {
			return false
		}
		g.leave()
		g.enter()
	}
	g.disturbed.Store(false)
	for waiter, began := (spin.Waiter{}), spin.Now(); g.inside.Load() > 1 && !g.disturbed.Load(); waiter.Step() {
		g.disturbed.Store(spin.Now()-began > g.patience)
	}
	return true
}

// run and ran enclose the recorded kernel. Ran returns its time.
func (g *gate) run() { g.began.Store(int64(spin.Now())) }

func (g *gate) ran() time.Duration { return spin.Now() - time.Duration(g.began.Swap(0)) }

func (g *gate) open() {
	g.ran()
	g.disturbed.Store(false)
	g.closed.Store(false)
}
