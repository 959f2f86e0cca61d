// Package stopwatch tells listeners when an operation's work ran on its device, by the host's clock.
//
// A lap is one timed piece of work in a queue: a batch of copies, or a kernel. An anchor is a marker whose
// host time is known, and relates the device's clock to the host's.
package stopwatch

import (
	"sync"
	"time"

	"ferry/internal/core/event"
	"ferry/internal/device"
	"ferry/internal/host/spin"
)

// Epoch is the moment that every time here counts from.
var Epoch = time.Now()

// Now returns the host's time.
func Now() time.Duration { return time.Since(Epoch) }

// Method is how a lap is timed.
type Method int

// The ways to time a lap.
const (
	Untimed   Method = iota // its Duration is the caller's to estimate
	HostClock               // for a queue whose work is complete on return
	Markers
)

// Lap is one piece of work in a queue: a batch of copies, or a kernel.
type Lap struct {
	Kind            event.Kind // the event that announced it
	Queue           device.Queue
	Method          Method
	Start, Duration time.Duration

	// Tight says that the Duration of a kernel leaves out its launch.
	Tight bool
	// Cost is what the host is known to have spent on timing it.
	Cost time.Duration

	first, last device.Marker
	slack       time.Duration
}

// End returns when the lap's work was complete.
func (l *Lap) End() time.Duration { return l.Start + l.Duration }

// Watch times the laps of one operation. The zero value is ready.
type Watch struct {
	Laps []Lap

	bracketer device.Bracketer // the last lap's queue, if that places the markers itself
	bracket   device.Bracket
}

// Start begins a lap, at an event that announces work. A lap whose marker fails is left Untimed:
// the operation itself reports what is wrong with the queue.
func (w *Watch) Start(e *event.Event, method Method) {
	lap := Lap{Kind: e.Kind, Queue: e.Queue, Method: method}
	if method == Markers {
		if e.Operation.Pace != event.Waited {
			anchorOf(e.Queue).renew(e.Queue)
		}
		if bracketer, can := e.Queue.(device.Bracketer); can && e.Kind == event.Launching {
			w.bracketer, w.bracket = bracketer, device.Bracket{}
			bracketer.BracketLaunch(&w.bracket)
		} else {
			lap.first, _ = e.Queue.Mark(true)
		}
	}
	lap.Start = Now()
	w.Laps = append(w.Laps, lap)
}

// Stop ends the last lap, at the Enqueued event.
func (w *Watch) Stop() {
	switch lap := &w.Laps[len(w.Laps)-1]; {
	case lap.Method == HostClock:
		lap.Duration = Now() - lap.Start
	case w.bracketer != nil:
		w.bracketer.BracketLaunch(nil) // the launch may have failed before it came to that
		b := &w.bracket
		w.bracketer, lap.first, lap.last, lap.Tight, lap.slack, lap.Cost = nil, b.First, b.Last, b.Tight, b.Slack, b.Cost
		if b.Tight {
			lap.Start = Now() // it was held back until now
		}
	case lap.first != nil:
		lap.last, _ = lap.Queue.Mark(true)
	}
}

// Read asks the device for the laps' times, at the Ended event. The Start of a lap that waited
// behind the operation's earlier ones is right only after Chain.
func (w *Watch) Read(op *event.Operation) {
	for i := range w.Laps {
		lap := &w.Laps[i]
		if lap.Method != Markers {
			continue
		}
		if !lap.measure() {
			lap.Method = Untimed
		} else if op.Pace != event.Waited {
			lap.Start = max(lap.Start, anchorOf(lap.Queue).timeOf(lap.first))
		}
		for _, marker := range [...]device.Marker{lap.first, lap.last} {
			if marker != nil {
				marker.Release()
			}
		}
	}
}

// shortest is left of a kernel whose markers were no further apart than an empty pair.
const shortest = 100 * time.Nanosecond

func (l *Lap) measure() bool {
	if l.first == nil || l.last == nil || device.Await(l.last) != nil {
		return false
	}
	duration, err := l.last.Since(l.first)
	if err == nil {
		l.Duration = max(duration-l.slack, min(duration, shortest), 0)
	}
	return err == nil
}

// Chain moves the laps so that each follows the one before it, and all lie between begun and ended.
func (w *Watch) Chain(begun, ended time.Duration) {
	for i := 1; i < len(w.Laps); i++ {
		w.Laps[i].Start = max(w.Laps[i].Start, w.Laps[i-1].End())
	}
	for i := len(w.Laps) - 1; i >= 0; i-- {
		lap := &w.Laps[i]
		lap.Start = max(min(lap.Start, ended-lap.Duration), begun)
		ended = lap.Start
	}
}

// Reset readies the watch for another operation.
func (w *Watch) Reset() { w.Laps = w.Laps[:0] }

// anchorLife bounds the drift between the two clocks, and what CUDA's 32-bit times round away.
const anchorLife = time.Second

// anchor is a marker that a queue passed at a known time, because it had no other work.
type anchor struct {
	lock   spin.Mutex
	marker device.Marker
	at     time.Duration
}

var anchors sync.Map // device.Queue to *anchor

func anchorOf(q device.Queue) *anchor {
	a, known := anchors.Load(q)
	if !known {
		a, _ = anchors.LoadOrStore(q, &anchor{})
	}
	return a.(*anchor)
}

func (a *anchor) renew(q device.Queue) {
	a.lock.Lock()
	defer a.lock.Unlock()
	if a.marker != nil && Now()-a.at < anchorLife {
		return
	}
	if idle, err := q.Poll(); !idle || err != nil {
		return
	}
	if marker, err := q.Mark(true); err == nil {
		if a.marker != nil {
			a.marker.Release()
		}
		a.marker, a.at = marker, Now()
	}
}

// timeOf returns when the queue passed a marker, or 0 if that is not known.
func (a *anchor) timeOf(marker device.Marker) time.Duration {
	a.lock.Lock()
	defer a.lock.Unlock()
	if a.marker == nil {
		return 0
	}
	if passed, _ := a.marker.Poll(); !passed {
		return 0
	}
	since, err := marker.Since(a.marker)
	if err != nil {
		return 0
	}
	return a.at + since
}
