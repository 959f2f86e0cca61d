package check

import (
	"bytes"
	"slices"

	"ferry/internal/abi"
	"ferry/internal/check/findings"
	"ferry/internal/names"
)

// hole is a run of bytes that nothing filled, by its offsets in a copy.
type hole struct{ begin, end int }

func (h hole) size() int { return h.end - h.begin }

const (
	// widestPadding is the alignment of a cache line, and of the widest vector.
	widestPadding = 64
	// mostShapes bounds how many kinds of hole one copy asks the debug information about.
	mostShapes = 32
)

func (d *checked) holes(p piece) (found []hole) {
	shadow, data := d.shadow(p.address, p.size), d.bytes(p.address, p.size)
	for at := 0; ; {
		skipped := bytes.IndexByte(shadow[at:], unfilled)
		if skipped < 0 {
			return found
		}
		begin := at + skipped
		for at = begin; at < len(shadow) && shadow[at] == unfilled && data[at] == poison; {
			at++
		}
		if at > begin {
			found = append(found, hole{begin, at})
		} else { // code that is not instrumented wrote it
			shadow[at] = sound
		}
	}
}

// checkFilled reports a copy back of bytes that nothing filled, unless they are padding.
func (d *checked) checkFilled(s *step, p piece) {
	key := keyOf(findings.Uninitialized, s.construct, p.block, 0)
	if d.checker.knows(key) {
		return
	}
	holes := d.holes(p)
	// A hole's shape is its size and its distance from the one before. Padding repeats a few shapes.
	counts, firsts := map[hole]int{}, []int{}
	shapeOf := func(i int) hole { return hole{holes[max(i, 1)].begin - holes[max(i, 1)-1].begin, holes[i].size()} }
	if len(holes) == 1 {
		shapeOf = func(int) hole { return hole{} }
	}
	total := 0
	for i, h := range holes {
		if counts[shapeOf(i)]++; counts[shapeOf(i)] == 1 && len(firsts) < mostShapes {
			firsts = append(firsts, i)
		}
		total += h.size()
	}
	at := slices.IndexFunc(firsts, func(i int) bool {
		repeats := counts[shapeOf(i)] > 1 || len(holes) > 2 && i == 0
		return holes[i].size() == int(p.size) || !d.isPadding(p, holes[i], repeats)
	})
	if at >= 0 && d.checker.isNew(key) {
		d.tellFetchedUnfilled(s, p, p.address+abi.DeviceAddr(holes[firsts[at]].begin), total)
	}
}

// isPadding goes by the variable's type if that is known, and else by how padding looks: shorter than
// the alignment of what follows it, and small or the same in every element.
func (d *checked) isPadding(p piece, h hole, repeats bool) bool {
	begin, end := int(p.address-p.block.address)+h.begin, int(p.address-p.block.address)+h.end
	isAligned := begin > 0 && h.size() < min(end&-end, widestPadding)
	var first, last names.Member
	if m := p.block.mirrorAt(p.address); m != nil {
		layout := names.LayoutOf(&m.Mapping, m.madeBy.caller)
		host := m.Begin + abi.HostAddr(p.address-m.Device)
		first, last = layout.At(host+abi.HostAddr(h.begin)), layout.At(host+abi.HostAddr(h.end-1))
	}
	isMember := func(m names.Member) bool { // and not the tail of a long double, or of a string in a struct
		return m.Known && !m.Padding && uintptr(h.size()) >= m.Size && m.Size > 1
	}
	switch {
	case first.Padding && last.Padding:
		return true
	case isMember(first) || isMember(last): // rows of an array are padded to whole vectors
		return isAligned && repeats && end%(widestPadding/2) == 0 && bytes.IndexByte(d.shadow(p.address, 1), unfilled) < 0 && isElement(first)
	case first.Known && !isElement(first):
		return true
	}
	return h.size() == 1 || isAligned && (repeats || h.size() < abi.PointerSize)
}

// isElement reports whether a member is an element of a plain array, and in no struct.
func isElement(m names.Member) bool {
	return len(m.Path) > 0 && m.Path[len(m.Path)-1] == ']' && bytes.Count([]byte(m.Path), []byte("].")) == 0
}
