package profile

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"slices"
	"time"

	"ferry/internal/tools/profile/eventlog"
)

// The most spans that a viewer is given. Past that, short neighbours are merged.
const (
	TraceSpans = 500_000
	PageSpans  = 60_000
)

// track is a host thread or a device's queue.
type track struct {
	process *Process
	device  *Device // nil for a thread
	number  uint64
}

func (t track) String() string {
	if t.device == nil {
		return fmt.Sprintf("host thread %d", t.number)
	}
	return fmt.Sprintf("device %d queue %d", t.device.Number, t.number)
}

// category is an eventlog.WorkKind, or a kind of span on a thread.
type category uint8

const (
	hostCall = category(eventlog.WorkKinds) + iota
	unfinished
)

func (c category) String() string {
	return [...]string{"send", "kernel", "fetch", "copy", "call", "unfinished"}[c]
}

// label is what a span did.
type label struct {
	line     *Line
	category category
	moved    moved
}

func (l label) String() string {
	switch {
	case l.category == hostCall:
		return l.line.Construct + " " + l.line.Short
	case l.category == unfinished:
		return "unfinished " + l.line.Construct + " " + l.line.Short
	case l.moved.others:
		return fmt.Sprintf("%v %s and others", l.category, l.moved.largest)
	}
	return fmt.Sprintf("%v %s", l.category, cmp.Or(l.moved.largest, l.line.Short))
}

// span is one thing on a track, or several short ones under the label of the longest.
type span struct {
	start, length time.Duration
	busy          time.Duration // the sum of its parts' lengths
	size          uint64        // bytes, or a kernel's teams; 0 once merged
	sent, fetched uint64        // bytes, of all its parts
	parts         uint64
	mixture       *mixture // nil until it is merged
	track, label  int32
	threads       uint32
	estimated     bool
}

func (s *span) end() time.Duration { return s.start + s.length }

// mixture is what a merged span is made of. Views share it, so it never changes.
type mixture struct {
	work   [eventlog.WorkKinds]time.Duration
	labels big.Int // a bit for each
}

// merge makes one span of neighbours on a track.
func (t *timeline) merge(neighbours []span) span {
	if len(neighbours) == 1 {
		return neighbours[0]
	}
	mix := &mixture{}
	all := span{start: neighbours[0].start, track: neighbours[0].track, mixture: mix}
	for i := range neighbours {
		s := &neighbours[i]
		all.length, all.busy, all.parts = max(all.end(), s.end())-all.start, all.busy+s.busy, all.parts+s.parts
		all.sent, all.fetched, all.estimated = all.sent+s.sent, all.fetched+s.fetched, all.estimated || s.estimated
		if s.mixture != nil {
			mix.labels.Or(&mix.labels, &s.mixture.labels)
			for kind, busy := range s.mixture.work {
				mix.work[kind] += busy
			}
			continue
		}
		mix.labels.SetBit(&mix.labels, int(s.label), 1)
		if kind := t.labels[s.label].category; kind < hostCall {
			mix.work[kind] += s.busy
		}
	}
	all.label = slices.MaxFunc(neighbours, func(x, y span) int { return cmp.Compare(t.prominence(&x), t.prominence(&y)) }).label
	return all
}

// prominence picks the span that names a merged one. Nothing may hide where a run stopped.
func (t *timeline) prominence(s *span) time.Duration {
	if t.labels[s.label].category == unfinished {
		return math.MaxInt64
	}
	return s.busy / time.Duration(s.parts)
}

// timeline covers a whole run in a bounded number of spans.
type timeline struct {
	tracks   []track
	labels   []label
	labelIDs map[label]int32
	spans    []span
	limit    int
	grain    time.Duration // spans shorter than this may have been merged
}

func (t *timeline) newTrack(added track) int32 {
	t.tracks = append(t.tracks, added)
	return int32(len(t.tracks) - 1)
}

func (t *timeline) add(s span, l label) {
	id, known := t.labelIDs[l]
	if !known {
		id = int32(len(t.labels))
		t.labels, t.labelIDs[l] = append(t.labels, l), id
	}
	if len(t.spans) >= t.limit+2*len(t.tracks) {
		t.shrink(t.limit / 2)
	}
	s.label, s.busy, s.parts = id, s.length, 1
	switch eventlog.WorkKind(l.category) {
	case eventlog.Sending:
		s.sent = s.size
	case eventlog.Fetching:
		s.fetched = s.size
	}
	t.spans = append(t.spans, s)
}

// shrink sorts the spans by track and time, and merges them until there are no more than limit and
// one for each track.
func (t *timeline) shrink(limit int) {
	slices.SortFunc(t.spans, func(x, y span) int {
		if x.track != y.track {
			return int(x.track - y.track)
		}
		return cmp.Compare(x.start, y.start)
	})
	for grain := max(t.grain, time.Microsecond); len(t.spans) > limit+len(t.tracks) && grain > 0; grain *= 2 {
		t.grain = grain
		kept := t.spans[:0]
		for rest := t.spans; len(rest) > 0; {
			n := 1
			for n < len(rest) && t.mayMerge(&rest[0], &rest[n]) {
				n++
			}
			kept, rest = append(kept, t.merge(rest[:n])), rest[n:]
		}
		clear(t.spans[len(kept):]) // lets go of their mixtures
		t.spans = kept
	}
}

func (t *timeline) mayMerge(x, y *span) bool {
	return x.track == y.track && x.start/t.grain == y.start/t.grain && t.isSmall(x) && t.isSmall(y)
}

func (t *timeline) isSmall(s *span) bool { return s.parts > 1 || s.length < t.grain }

// view returns a copy in at most limit spans. None overlap on a queue: a start is known less well
// than a length, so it gives way.
func (t *timeline) view(limit int) timeline {
	v := *t
	v.spans = slices.Clone(t.spans)
	v.shrink(limit)
	for i := 1; i < len(v.spans); i++ {
		if last, next := &v.spans[i-1], &v.spans[i]; last.track == next.track && v.tracks[next.track].device != nil {
			next.start = max(next.start, last.end())
		}
	}
	return v
}

// tracksOf returns each process's threads and then its queues.
func (t *timeline) tracksOf() map[*Process][]int32 {
	rank := func(id int32) uint64 {
		if d := t.tracks[id].device; d != nil {
			return d.Number + 1
		}
		return 0
	}
	all := map[*Process][]int32{}
	for id, track := range t.tracks {
		all[track.process] = append(all[track.process], int32(id))
	}
	for _, ids := range all {
		slices.SortFunc(ids, func(x, y int32) int {
			return cmp.Or(cmp.Compare(rank(x), rank(y)), cmp.Compare(t.tracks[x].number, t.tracks[y].number))
		})
	}
	return all
}
