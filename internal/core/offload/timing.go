package offload

import (
	"math"
	"math/bits"
	"time"

	"ferry/internal/core/request"
	"ferry/internal/host/spin"
)

const (
	unknownTime = time.Duration(math.MaxInt64)
	// A copy is expected to take copyLatency, and a nanosecond for each copyBytesPerNanosecond.
	copyLatency            = 10 * time.Microsecond
	copyBytesPerNanosecond = 8
	// A kernel is timed twice at first, since the driver loads it in its first launch. It is timed again
	// after each retimeFactor times as many launches, and timesToTrust times in a row once it was long.
	firstTimes   = 2
	retimeFactor = 16
	timesToTrust = 32
	// mostTimings bounds what is remembered. Past it, it starts afresh.
	mostTimings = 1 << 14
)

// timings is how long kernels have taken on a device. Launches count as alike when each number that may
// set their work has the same order of magnitude.
type timings struct {
	lock       spin.Mutex // guards each timing too
	byLikeness map[uint64]*timing
}

type timing struct {
	took             time.Duration
	launches, retime uint64
	due              int // the launches to time before any more counts as short
}

// expect returns how long an operation should take, or unknownTime if this one must be timed.
func (all *timings) expect(op *operation) (*timing, time.Duration) {
	if op.kernel == nil {
		return nil, copyLatency*time.Duration(len(op.in.Segments)+len(op.out.Segments)) +
			time.Duration((op.in.Bytes()+op.out.Bytes())/copyBytesPerNanosecond)
	}
	key := op.likeness()
	all.lock.Lock()
	defer all.lock.Unlock()
	t := all.of(key)
	t.launches++
	switch {
	case t.launches >= t.retime:
		t.retime, t.due = t.launches*retimeFactor, max(t.due, 1)
	case t.took > mostAhead && t.launches > firstTimes: // waiting for it costs nothing, so it needs no turn of its own
		return t, t.took
	case t.due == 0:
		return t, t.took
	}
	return t, unknownTime
}

func (all *timings) of(likeness uint64) *timing {
	t := all.byLikeness[likeness]
	if t == nil {
		if all.byLikeness == nil || len(all.byLikeness) >= mostTimings {
			all.byLikeness = map[uint64]*timing{}
		}
		t = &timing{due: firstTimes, retime: retimeFactor}
		all.byLikeness[likeness] = t
	}
	return t
}

func (all *timings) learn(t *timing, took time.Duration) {
	all.lock.Lock()
	defer all.lock.Unlock()
	if t.took, t.due = took, max(t.due-1, 0); took > mostAhead && t.launches > 1 {
		t.due, t.retime = timesToTrust, min(t.retime, 2*t.launches)
	}
}

// distrust makes a kernel show again that it is short. Copies have no timing.
func (all *timings) distrust(t *timing) {
	if t != nil {
		all.lock.Lock()
		defer all.lock.Unlock()
		t.due = timesToTrust
	}
}

// likeness hashes the kernel, and the magnitudes of its grid, its trip count, its scalars and its sizes.
func (op *operation) likeness() uint64 {
	const prime = 0x100000001b3
	key := op.kernel.number * 0x9e3779b97f4a7c15
	add := func(magnitude int) { key = (key ^ uint64(magnitude)) * prime }
	add(bits.Len64(op.launch.TripCount))
	add(bits.Len32(op.launch.Teams[0] * op.launch.Teams[1] * op.launch.Teams[2]))
	for i := range op.Plan.Items {
		if item := &op.Plan.Items[i]; item.Type.Has(request.Literal) {
			add(magnitude(uint64(item.Base), item.Size))
		} else {
			add(bits.Len64(uint64(item.Size)))
		}
	}
	for i := 0; op.launch.Packed && i < len(op.launch.Args); i++ {
		add(magnitude(op.launch.Args[i], 4))
		add(magnitude(op.launch.Args[i]>>32, 4))
	}
	return key
}

// magnitude returns a number that changes when a scalar of any type doubles or halves. The rest of a short
// scalar's word is undefined.
func magnitude(word uint64, size uintptr) int {
	unused, fractionBits := 64-8*min(max(size, 1), 8), 52
	value := int64(word<<unused) >> unused
	if size == 4 {
		fractionBits = 23
	}
	// So many bits may be a floating-point number, whose exponent follows its sign.
	if length := bits.Len64(uint64(max(value, ^value))); length <= fractionBits+4 {
		return length
	}
	return int(value>>fractionBits) << 6
}
