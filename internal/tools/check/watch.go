package check

import (
	"bytes"
	"time"

	"ferry/internal/core/addr"
	"ferry/internal/device"
	"ferry/internal/tools/check/hostwatch"
)

// Nothing tells the checker when the host writes, so before a kernel it compares mappings with their
// last copies. That is paid for from two accounts, in bytes: one for the kernel's own arguments, and
// one for a round of all other mappings, which it may reach through pointers. A program that stays
// within them has every mapping compared before every kernel.
const (
	openingBalance = 48 << 20
	perLaunch      = 16 << 10
	perMicrosecond = 256 // of kernels' time
	perCopiedByte  = 2

	// visitBytes is what a comparison costs before its first byte.
	visitBytes = 4 << 10
	// An argument this small is always compared.
	smallBytes = 16 << 10
)

// watch is the mirrors that have been copied, and the means to compare them.
type watch struct {
	mirrors          []*mirror
	next             int
	launches         int
	arguments, round int64
	buffer           []byte
}

// watched is a mirror's part in that.
type watched struct {
	index     int // in mirrors
	seenAt    int // the last launch that it was compared for
	everNamed bool
	skipped   bool // a kernel has been given it since it was compared
}

func (w *watch) init() {
	w.arguments, w.round, w.buffer = openingBalance, openingBalance, make([]byte, 128<<10)
}

func (w *watch) earn(bytes int64) { w.arguments, w.round = w.arguments+bytes, w.round+bytes/2 }

// synchronize records that both sides hold data from an offset of a mirror on.
func (w *watch) synchronize(m *mirror, at int, data []byte) {
	if w.adopt(m); m.high == 0 {
		m.low, m.seenAt = at, w.launches
	}
	copy(m.base[at:], data)
	m.setSynced(at, len(data), true)
	m.low, m.high = min(m.low, at), max(m.high, at+len(data))
	w.earn(perCopiedByte * int64(len(data)))
}

// adopt gives a mirror room for the host's bytes.
func (w *watch) adopt(m *mirror) {
	if m.base == nil {
		m.base, m.synced = make([]byte, m.Size()), make([]uint64, m.Size()/64+1)
		m.index, w.mirrors = len(w.mirrors), append(w.mirrors, m)
	}
}

func (w *watch) drop(m *mirror) {
	if m.base != nil {
		last := w.mirrors[len(w.mirrors)-1]
		w.mirrors[m.index], last.index = last, m.index
		w.mirrors, m.base, m.synced, m.high = w.mirrors[:len(w.mirrors)-1], nil, nil, 0
	}
}

func (m *mirror) cost() int64 { return int64(m.high-m.low) + visitBytes }

// isLate reports whether a kernel may have written a mirror since it was last compared, other than
// the one that it was compared for. A change on the host can then be older than that write.
func (m *mirror) isLate(launches int) bool {
	return m.skipped || !m.everNamed && m.seenAt < launches
}

// hostIsNewer reports whether the host is known to have the newest value of a byte.
func (s *stretch) hostIsNewer(i int, late bool) bool {
	if !s.hostChanged(i) || s.host[i] == s.device[i] {
		return false
	}
	// Kernels that produce results may well have written the same ones again.
	return s.shadow[i] == stale || !late || !s.everFetched && s.device[i] == s.base[i]
}

// markStale brings a mirror's shadow up to date with the host, for the launch that was just counted.
func (d *checked) markStale(m *mirror) {
	late := m.isLate(d.watch.launches - 1)
	m.seenAt, m.skipped = d.watch.launches, false
	for s := range d.compare(m, 0, m.high) {
		if bytes.Equal(s.host, s.base) {
			continue
		}
		for i, now := range s.host {
			if address := m.Begin + addr.Host(s.at+i); now != s.base[i] {
				hostwatch.Stale.Unset(address, 1<<(address%hostwatch.Granule))
			}
			switch {
			case now == s.base[i] || !s.isSynced(s.at+i) || s.shadow[i] == unfilled:
			case s.hostIsNewer(i, late):
				s.shadow[i] = stale
			case now == s.device[i]:
				s.shadow[i] = sound
			default:
				s.setSynced(s.at+i, 1, false)
			}
		}
		copy(s.base, s.host)
	}
}

// sampleDiffers catches, at little cost, a host that has rewritten most of a mirror.
func (d *checked) sampleDiffers(m *mirror) bool {
	for s := range d.compare(m, (m.low+m.high)/2, stretchBytes) {
		return !bytes.Equal(s.host, s.base)
	}
	return false
}

// namedMirrors yields the copied mirrors of a kernel's arguments and their places, each time from another start.
func (d *checked) namedMirrors(s *step) func(func(int, *mirror) bool) {
	return func(yield func(int, *mirror) bool) {
		for i := range s.named {
			place := (i + d.watch.launches) % len(s.named)
			for _, m := range s.named[place].mirrors {
				if m.base != nil && !yield(place, m) {
					return
				}
			}
		}
	}
}

func (d *checked) launching(s *step, launch *device.Launch) {
	w := &d.watch
	w.launches++
	w.earn(perLaunch)
	d.reach(s, launch.Args)
	for _, m := range d.namedMirrors(s) {
		switch {
		case m.seenAt == w.launches:
		case s.fresh[m]:
			m.seenAt = w.launches
		case w.arguments > 0 || m.cost() <= smallBytes || d.sampleDiffers(m):
			w.arguments -= max(m.cost()-smallBytes, 0)
			d.markStale(m)
		default:
			m.seenAt, m.skipped = w.launches, true
		}
		m.everNamed = true
	}
	for turn := 0; turn < len(w.mirrors) && w.round > 0; turn++ {
		w.next = (w.next + 1) % len(w.mirrors)
		if m := w.mirrors[w.next]; m.seenAt != w.launches {
			w.round -= m.cost()
			d.markStale(m)
		}
	}
	d.checker.actionOf(s)
	d.running, s.start = append(d.running, s), time.Now()
}
