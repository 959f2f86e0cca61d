package check

import (
	"encoding/binary"
	"slices"

	"ferry/internal/core/addr"
)

// mostReached bounds the blocks that count as a kernel's arguments because its arguments point to them.
const mostReached = 64

func (s *step) name(b *block) {
	if len(s.named) == 0 || s.named[len(s.named)-1] != b {
		s.named = append(s.named, b)
	}
}

// noteAttachment follows a word that is being copied into a block, in case it is a device address.
func (d *checked) noteAttachment(holder *block, word addr.Host) {
	var value [addr.PointerSize]byte
	holder.pointees = slices.DeleteFunc(holder.pointees, func(b *block) bool { return b.freed })
	if len(holder.pointees) == mostReached || word.Peek(value[:]) < len(value) {
		return
	}
	if b := d.heap.nearest(addr.Device(binary.LittleEndian.Uint64(value[:]))); b != nil && !slices.Contains(holder.pointees, b) {
		holder.pointees = append(holder.pointees, b)
	}
}

// reach adds what a kernel is given as device addresses, and what it is given through attached pointers.
func (d *checked) reach(s *step, arguments []uint64) {
	for _, word := range arguments {
		if b := d.heap.holding(addr.Device(word)); b != nil && !s.hasNamed(b) {
			s.name(b)
		}
	}
	for i, most := 0, len(s.named)+mostReached; i < min(len(s.named), mostReached); i++ {
		for _, b := range s.named[i].pointees {
			if len(s.named) < most && !b.freed && !s.hasNamed(b) {
				s.name(b)
			}
		}
	}
}

// hasNamed may miss a block among a large mapper's, which then is only visited twice.
func (s *step) hasNamed(b *block) bool {
	return slices.Contains(s.named[:min(len(s.named), 4*mostReached)], b)
}
