package profile

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"ferry/internal/tools/profile/eventlog"
)

// pattern is one way to waste time.
type pattern struct {
	kind      string
	direction eventlog.WorkKind
	what      string // with the variable, the line and how many times
	fix       string
}

const keepOnDevice = "map it once, in a target data region around the loop or with target enter data"

var (
	sentAgain = &pattern{"duplicate-transfer", eventlog.Sending,
		"%s at %s was sent again with the same bytes %s", keepOnDevice + ", and update it only when it changes"}
	fetchedAgain = &pattern{"duplicate-transfer", eventlog.Fetching,
		"%s at %s was fetched again with the same bytes %s", "keep it on the device, and fetch it only when it has changed"}
	sentBack = &pattern{"round-trip", eventlog.Sending,
		"%s at %s went back to the device just as it had come from there %s", keepOnDevice + "; use target update from where the host reads it"}
	cameBack = &pattern{"round-trip", eventlog.Fetching,
		"%s at %s came back from the device just as it had been sent %s", "if no kernel writes it, map it with to and not tofrom, or drop the update"}
	neverRead = &pattern{"unused-transfer", eventlog.Sending,
		"%s at %s was sent, then freed or overwritten before any kernel could read it, %s", "take it out of the clause, or map it with alloc"}
	allocatedAgain = &pattern{kind: "repeated-allocation",
		what: "%s at %s was allocated again with the same size %s", fix: "allocate it once, outside the loop; for a mapping, use target data or target enter data"}
)

type findingKey struct {
	pattern  *pattern
	Line     *Line
	Variable string // empty without -g, and for a routine
}

// Finding is one pattern of waste, for one variable on one line.
type Finding struct {
	findingKey
	Count, Bytes uint64
	Saving       time.Duration
}

// Kind is the finding's name, such as duplicate-transfer.
func (f *Finding) Kind() string { return f.pattern.kind }

// What says what happened.
func (f *Finding) What() string {
	if f.pattern == waitedFor {
		return fmt.Sprintf(f.pattern.what, count(f.Count), f.Line.where())
	}
	times := "once"
	if f.Count > 1 {
		times = count(f.Count) + " times"
	}
	return fmt.Sprintf(f.pattern.what, cmp.Or(f.Variable, "unnamed data"), f.Line.where(), times)
}

// Gain says what the fix would save: the time, and the bytes if there are any.
func (f *Finding) Gain() string {
	if f.Bytes == 0 {
		return duration(f.Saving)
	}
	return duration(f.Saving) + ", " + size(f.Bytes)
}

// Fix says what to change.
func (f *Finding) Fix() string { return f.pattern.fix }

// Findings returns the waste, largest saving first.
func (p *Profile) Findings() []*Finding {
	var findings []*Finding
	for _, f := range p.findings {
		switch {
		case f.pattern != allocatedAgain:
			f.Saving = f.Line.share(f.pattern.direction, f.Bytes)
		case f.Count == 1:
			continue // twice is not yet a loop
		}
		findings = append(findings, f)
	}
	if f := p.waiting(); p.isWorthRunningAhead(f) {
		findings = append(findings, f)
	}
	slices.SortFunc(findings, func(x, y *Finding) int {
		return cmp.Or(cmp.Compare(y.Saving, x.Saving), cmp.Compare(x.What(), y.What()))
	})
	return findings
}

// share returns the part of the copy time in one direction that some bytes account for.
func (t *Totals) share(direction eventlog.WorkKind, bytes uint64) time.Duration {
	all := t.Sent
	if direction == eventlog.Fetching {
		all = t.Fetched
	}
	return time.Duration(float64(t.work[direction]) * float64(bytes) / float64(max(all, bytes, 1)))
}

func (p *Profile) report(pattern *pattern, t transfer) *Finding {
	key := findingKey{pattern, t.line, t.variable}
	f := p.findings[key]
	if f == nil {
		f = &Finding{findingKey: key}
		p.findings[key] = f
	}
	f.Count, f.Bytes = f.Count+1, f.Bytes+t.size
	return f
}

func (r *replay) reportUnused(t transfer) { r.profile.report(neverRead, t) }

// judgeContent compares a transfer with the last one of the same range of the host.
func (r *replay) judgeContent(t transfer, direction eventlog.WorkKind, place hostRange, hash uint64) {
	last, known := r.history.get(place)
	now := content{hash, direction}
	switch {
	case !known || last.hash != hash:
	case direction == eventlog.Sending && last.direction == eventlog.Sending:
		r.profile.report(sentAgain, t)
	case direction == eventlog.Sending:
		r.profile.report(sentBack, t)
	case last.direction == eventlog.Sending:
		r.profile.report(cameBack, t)
		now = last // the bytes are still the host's own, so sending them again is a duplicate
	default:
		r.profile.report(fetchedAgain, t)
	}
	r.history.put(place, now)
}

// judgeAllocation looks for an earlier allocation by the same line, for the same range of the host.
func (r *replay) judgeAllocation(op *operation, record *eventlog.Record) {
	if record.Size <= eventlog.ScalarBytes {
		return
	}
	place := hostRange{op.device.Number, record.Host, record.Size, op.line}
	if record.Host == 0 { // many blocks of one size can be live at once; only a reused one is a repeat
		place.begin = record.Address
	}
	if _, known := r.history.get(place); known {
		op.repeats = append(op.repeats, r.profile.report(allocatedAgain, transfer{line: op.line, variable: r.names[record.ID], size: record.Size}))
	}
	r.history.put(place, content{})
}

// RememberedRanges is the least number of the latest ranges that a transfer is compared with.
const RememberedRanges = 200_000

type hostRange struct {
	device, begin, size uint64
	allocatedBy         *Line // nil for a transfer
}

type content struct {
	hash      uint64
	direction eventlog.WorkKind
}

// history forgets the older half of its ranges when it is full.
type history struct {
	newer, older map[hostRange]content
}

func (h *history) get(place hostRange) (content, bool) {
	c, known := h.newer[place]
	if !known {
		c, known = h.older[place]
	}
	return c, known
}

func (h *history) put(place hostRange, c content) {
	if h.newer == nil || len(h.newer) >= RememberedRanges {
		h.newer, h.older = map[hostRange]content{}, h.newer
	}
	h.newer[place] = c
}
