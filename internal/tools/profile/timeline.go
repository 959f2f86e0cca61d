package profile

import (
	"cmp"
	"fmt"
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
	parts         uint64
	track, label  int32
	threads       uint32
	estimated     bool
}

func (s *span) end() time.Duration { return s.start + s.length }

func (s *span) absorb(next *span) {
	if next.busy/time.Duration(next.parts) > s.busy/time.Duration(s.parts) {
		s.label = next.label
	}
	s.length, s.busy, s.parts = max(s.end(), next.end())-s.start, s.busy+next.busy, s.parts+next.parts
	s.size, s.threads, s.estimated = 0, 0, s.estimated || next.estimated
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
		kept := t.spans[:1]
		for i := 1; i < len(t.spans); i++ {
			last, next := &kept[len(kept)-1], &t.spans[i]
			if last.track == next.track && last.start/grain == next.start/grain && t.isSmall(last) && t.isSmall(next) {
				last.absorb(next)
			} else {
				kept = append(kept, *next)
			}
		}
		t.spans = kept
	}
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
