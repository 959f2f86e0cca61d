package cuda

import (
	"slices"
	"sync/atomic"
	"time"

	"ferry/internal/core/addr"
	"ferry/internal/device"
	"ferry/internal/host/spin"
)

// An idle stream passes an event at once, and then waits for the host to launch the kernel, which takes
// longer than a short kernel does. So the stream is held at a gate until it has both events and the kernel.
const (
	// gatePatience opens a gate whose launch has not returned. The driver may be waiting for the stream: it
	// does to grow the threads' stacks, while another thread frees memory, and under CUDA_LAUNCH_BLOCKING.
	gatePatience = 10 * time.Millisecond
	// mostForced is how many gates in a row must be opened that way before a queue goes without.
	mostForced = 8
	// slackSamples is how many empty brackets are timed for their median.
	slackSamples = 21
	// dispatch is what a GPU takes to start a kernel that it already has, which no pair of events can tell from
	// the kernel. On an H100, brackets less an empty one exceed CUPTI's times by 0.9 to 1.1 us, for kernels of 1 to 21 us.
	dispatch = time.Microsecond
)

// gate is a word of pinned memory that a stream waits for.
type gate struct {
	word   *atomic.Uint32
	key    atomic.Uint32 // the value that opens it
	rescue *time.Timer
	forced int
}

// open never puts back an older key, as a late rescue could with a plain store.
func (g *gate) open() {
	for seen := g.word.Load(); !g.word.CompareAndSwap(seen, g.key.Load()); {
		seen = g.word.Load()
	}
}

// closeGate holds back the stream's further work, and reports whether it could.
func (q *queue) closeGate() bool {
	g := &q.gate
	if !hasNewerFunctions || g.forced >= mostForced {
		return false
	}
	if g.word == nil {
		address, err := q.gpu.Alloc(device.Pinned, flagBytes)
		if err != nil {
			return false
		}
		g.word = addr.At[atomic.Uint32](addr.Host(address))
		g.open()
		g.rescue = time.AfterFunc(gatePatience, g.open)
	}
	key := g.key.Add(1)
	g.rescue.Reset(gatePatience)
	if q.gpu.status(cuStreamWaitValue32, q.stream, uintptr(addr.Of(g.word)), uintptr(key), CU_STREAM_WAIT_VALUE_GEQ) != 0 {
		g.rescue.Stop()
		return false
	}
	return true
}

// release opens a closed gate, and reports whether it had held until now.
func (g *gate) release() bool {
	held := g.rescue.Stop()
	g.open()
	if g.forced++; held {
		g.forced = 0
	}
	return held
}

func (q *queue) BracketLaunch(b *device.Bracket) { q.bracket = b }

// enclose puts a bracket's markers around some work. The queue keeps a marker's failure for its next call.
func (q *queue) enclose(b *device.Bracket, enqueue func()) {
	closed := q.closeGate()
	b.First, _ = q.Mark(true)
	enqueue()
	b.Last, _ = q.Mark(true)
	b.Tight = closed && q.gate.release()
}

// launchInBracket uses no graph, whose start on the device would count as the kernel's time.
func (q *queue) launchInBracket(k *kernel, l *device.Launch, extra uintptr) (err error) {
	b, began := q.bracket, spin.Now()
	q.bracket, b.Slack = nil, q.gpu.slack()
	var launching time.Duration
	q.enclose(b, func() {
		before := spin.Now()
		err = q.launchPlainly(k, l, extra)
		launching = spin.Now() - before
	})
	b.Cost = spin.Now() - began - launching
	return err
}

// measureSlack returns what a bracket adds to a kernel's time, or 0 if it cannot tell.
func (g *gpu) measureSlack() time.Duration {
	created, err := g.NewQueue()
	if err != nil {
		return 0
	}
	var times []time.Duration
	for range slackSamples {
		var b device.Bracket
		if created.(*queue).enclose(&b, func() {}); b.First == nil || b.Last == nil || device.Await(b.Last) != nil {
			return 0
		}
		if took, err := b.Last.Since(b.First); err == nil && b.Tight {
			times = append(times, took)
		}
		b.First.Release()
		b.Last.Release()
	}
	if slices.Sort(times); len(times) == 0 {
		return 0
	}
	return times[len(times)/2] + dispatch
}
