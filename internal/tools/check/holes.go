package check

import (
	"bytes"
	"iter"
	"slices"
	"strings"

	"ferry/internal/core/addr"
	"ferry/internal/tools/check/findings"
	"ferry/internal/tools/debuginfo"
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

func (d *checked) holes(p piece) iter.Seq[hole] {
	shadow, data := d.shadow(p.address, p.size), d.bytes(p.address, p.size)
	return func(yield func(hole) bool) {
		for at := 0; ; {
			skipped := bytes.IndexByte(shadow[at:], unfilled)
			if skipped < 0 {
				return
			}
			begin := at + skipped
			for at = begin; at < len(shadow) && shadow[at] == unfilled && data[at] == poison; {
				at++
			}
			if at == begin { // code that is not instrumented wrote it
				shadow[at] = sound
			} else if !yield(hole{begin, at}) {
				return
			}
		}
	}
}

// shape is the holes of one size that lie at one distance from the hole before. Padding repeats a few shapes.
type shape struct {
	first           hole
	distance, count int
}

// checkFilled reports a copy back of bytes that nothing filled, unless they are padding.
func (d *checked) checkFilled(s *step, p piece) {
	key := keyOf(findings.Uninitialized, s.construct, p.block, 0)
	if d.checker.knows(key) {
		return
	}
	var shapes []shape
	total, previous := 0, 0
	for h := range d.holes(p) {
		distance := h.begin - previous
		if at := slices.IndexFunc(shapes, func(s shape) bool { return s.distance == distance && s.first.size() == h.size() }); at >= 0 {
			shapes[at].count++
		} else if len(shapes) < mostShapes {
			shapes = append(shapes, shape{h, distance, 1})
		}
		total, previous = total+h.size(), h.begin
	}
	for i, found := range shapes {
		// The first hole has none before it, so it goes by its size alone.
		repeats := found.count > 1 || i == 0 && slices.ContainsFunc(shapes, func(s shape) bool { return s.count > 1 && s.first.size() == found.first.size() })
		if at, matters := d.matters(p, found.first, repeats); matters && d.checker.isNew(key) {
			d.tellFetchedUnfilled(s, p, p.address+addr.Device(at), total)
			return
		}
	}
}

// matters returns a byte of a hole that is no padding, if it has one. It goes by the variable's type
// where that is known, and else by how padding looks: small, or the same in every element.
func (d *checked) matters(p piece, h hole, repeats bool) (at int, matters bool) {
	var layout *debuginfo.Layout
	m := p.block.mirrorAt(p.address)
	if m != nil {
		layout = debuginfo.LayoutOf(&m.Mapping, m.madeBy.Caller)
	}
	end := int(p.address-p.block.address) + h.end
	isTyped, isMemberArray := false, layout != nil && p.size < m.Size() && isOneArray(layout, m.Begin+addr.Host(p.address-m.Device), p.size)
	for _, at := range []int{h.begin, h.end - 1, (h.begin + h.end) / 2} {
		var member debuginfo.Member
		if layout != nil {
			member = layout.At(m.Begin + addr.Host(p.address-m.Device) + addr.Host(at))
		}
		isPlain := isElementOf(member.Path, p.block.variable()) || isMemberArray
		switch isTyped = isTyped || member.Known || member.Padding; {
		case !member.Known || member.Padding:
		case uintptr(h.size()) < max(member.Size, 2), member.Size == 1 && !isPlain: // the tail of a long double, or of a string
		case isPlain && repeats && h.size() < min(end&-end, widestPadding) && end%(widestPadding/2) == 0 && d.shadow(p.address, 1)[0] != unfilled:
			// Rows are padded to whole vectors.
		default:
			return at, true
		}
	}
	switch {
	case h.size() == int(p.size):
		return h.begin, true
	case isTyped || h.size() == 1:
		return 0, false
	case h.begin == 0 || h.size() >= widestPadding:
		return h.begin, true
	case h.end == int(p.size):
		return h.begin, !repeats && h.size() >= min(end&-end, addr.PointerSize)
	}
	return h.begin, !repeats && h.size() >= 2*addr.PointerSize
}

// isOneArray reports whether a range starts and ends in the elements of one array of scalars.
func isOneArray(layout *debuginfo.Layout, begin addr.Host, size uintptr) bool {
	first, last := layout.At(begin).Path, layout.At(begin+addr.Host(size)-1).Path
	return isElementOf(first, first) && isElementOf(last, first)
}

// isElementOf reports whether a path is an element of a mapped array itself, and no part of a struct.
func isElementOf(path, variable string) bool {
	array := variable
	for strings.HasSuffix(array, "]") {
		array = array[:max(strings.LastIndexByte(array, '['), 0)]
	}
	indices, isInside := strings.CutPrefix(path, array)
	return isInside && strings.HasPrefix(indices, "[") && !strings.Contains(indices, ".")
}
