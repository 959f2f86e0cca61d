package profile

import (
	"math"
	"time"
)

// mostSamples bounds a series. Past that, neighbours are merged and keep their peak.
const mostSamples = 4096

// series is a device's memory in use over time.
type series struct {
	samples []sample
	grain   time.Duration
}

// sample says that the bytes in use reached peak between from and to, and were then left.
type sample struct {
	from, to   time.Duration
	peak, left uint64
}

// grow counts an allocation that a line made.
func (d *Device) grow(at time.Duration, bytes uint64, line *Line) {
	if inUse := d.memory.change(at, int64(bytes)); inUse > d.Peak {
		d.Peak, d.peakAt, d.peakLine = inUse, at, line
	}
}

// change adds to the bytes in use, and returns them.
func (s *series) change(at time.Duration, bytes int64) uint64 {
	if n := len(s.samples); n > 0 {
		// Threads read the clock before they take their turn at the log.
		at, bytes = max(at, s.samples[n-1].to), bytes+int64(s.samples[n-1].left)
	}
	inUse := uint64(max(bytes, 0))
	s.append(sample{at, at, inUse, inUse})
	if len(s.samples) > mostSamples {
		*s = *s.coarsened(mostSamples / 2)
	}
	return inUse
}

// coarsened returns the series in at most limit samples.
func (s *series) coarsened(limit int) *series {
	for len(s.samples) > limit && s.grain < math.MaxInt64/2 {
		coarser := &series{grain: max(2*s.grain, time.Microsecond)}
		for _, next := range s.samples {
			coarser.append(next)
		}
		s = coarser
	}
	return s
}

func (s *series) append(next sample) {
	if n := len(s.samples); n > 0 && next.to-s.samples[n-1].from < s.grain {
		last := &s.samples[n-1]
		last.to, last.peak, last.left = next.to, max(last.peak, next.peak), next.left
	} else {
		s.samples = append(s.samples, next)
	}
}

// steps yields each time at which the drawn level changes, and the new level.
func (s *series) steps(yield func(time.Duration, uint64) bool) {
	for _, next := range s.samples {
		if !yield(next.from, next.peak) || next.left != next.peak && !yield(next.to, next.left) {
			return
		}
	}
}
