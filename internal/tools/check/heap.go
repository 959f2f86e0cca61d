package check

import (
	"cmp"
	"math/bits"
	"slices"

	"ferry/internal/core/addr"
	"ferry/internal/core/mapping"
	"ferry/internal/device"
)

const (
	heapBytes = 1 << 40
	runBytes  = 64 << 20 // slots of one size are laid out this many bytes at a time

	// A block lies in the middle of a slot at least four times its size. While blocks are few, even
	// the smallest gets a wide slot, so that a far overrun still hits nothing.
	tightSlot = 1 << 10
	wideSlot  = 4 << 20
	fewBlocks = 2048

	// A freed slot rests until this many blocks or bytes have been freed after it.
	restingBlocks = 1024
	restingBytes  = 64 << 20
	// keptBytes of freed blocks keep their pages, which spares the next owner the faults.
	keptBytes = 256 << 20
)

// block is the memory of a mapping, an allocation or a global variable. A freed one is remembered
// until its slot is used again.
type block struct {
	address  addr.Device
	size     uintptr
	mirrors  []*mirror // by address: a mapping's one, or those associated with an allocation
	pointees []*block  // some of those that its attached pointers lead to

	source      mapping.Mapping // zero for an allocation
	routine     string          // that made an allocation
	global      string          // a global variable's symbol
	madeBy      construct
	freedBy     construct
	bornAfter   uint32 // the number of the last action before it was made
	outdated    *origin
	hostReaches bool
	freed, kept bool
	slot        slot
}

func (b *block) end() addr.Device { return b.address + addr.Device(b.size) }

// distance returns how far an address is from the nearest of the block's bytes.
func (b *block) distance(address addr.Device) uintptr {
	if address < b.address {
		return uintptr(b.address - address)
	}
	return uintptr(max(address+1, b.end()) - b.end())
}

// run is slots of one size.
type run struct {
	base   addr.Device
	shift  int
	blocks []*block
}

type slot struct {
	run   *run
	index int
}

// heap places blocks far apart, and finds the one nearest to an address in constant time.
type heap struct {
	base      addr.Device
	runs      []*run // one for each runBytes from base
	open      [bits.UintSize]*run
	free      [bits.UintSize][]*block
	outsiders []*block // by address: globals, and memory that the host reaches

	live         int
	resting      []*block
	restingTotal uintptr
	keptTotal    uintptr
}

func (h *heap) init(base addr.Device) { h.base = base }

func (h *heap) take(size uintptr) (addr.Device, error) {
	least := uintptr(tightSlot)
	if h.live < fewBlocks {
		least = wideSlot
	}
	shift := bits.Len(uint(max(4*size, least) - 1))
	s, found := h.slotOf(shift)
	if !found {
		return 0, device.ErrOutOfMemory
	}
	b := &block{address: s.run.base + addr.Device(s.index<<shift+3<<(shift-3))&^0xff, size: size, slot: s}
	s.run.blocks[s.index] = b
	h.live++
	return b.address, nil
}

func (h *heap) slotOf(shift int) (slot, bool) {
	if free := h.free[shift]; len(free) > 0 {
		old := free[len(free)-1]
		if h.free[shift] = free[:len(free)-1]; old.kept {
			h.keptTotal -= old.size
		}
		return old.slot, true
	}
	r := h.open[shift]
	if r == nil || len(r.blocks)<<shift >= runBytes {
		count := max(1<<shift/runBytes, 1)
		if len(h.runs)+count > heapBytes/runBytes {
			return slot{}, false
		}
		r = &run{base: h.base + addr.Device(len(h.runs)*runBytes), shift: shift}
		h.runs, h.open[shift] = append(h.runs, slices.Repeat([]*run{r}, count)...), r
	}
	r.blocks = append(r.blocks, nil)
	return slot{r, len(r.blocks) - 1}, true
}

// give frees a block, and reports whether its pages should go back to the system.
func (h *heap) give(b *block) (discard bool) {
	b.freed, b.kept = true, h.keptTotal+b.size <= keptBytes
	if h.live--; b.kept {
		h.keptTotal += b.size
	}
	h.resting, h.restingTotal = append(h.resting, b), h.restingTotal+b.size
	for len(h.resting) > restingBlocks || h.restingTotal-h.resting[0].size > restingBytes {
		rested := h.resting[0]
		h.resting, h.restingTotal = h.resting[1:], h.restingTotal-rested.size
		h.free[rested.slot.run.shift] = append(h.free[rested.slot.run.shift], rested)
	}
	return !b.kept
}

func byAddress(b *block, address addr.Device) int { return cmp.Compare(b.address, address) }

func (h *heap) addOutsider(b *block) {
	at, _ := slices.BinarySearchFunc(h.outsiders, b.address, byAddress)
	h.outsiders = slices.Insert(h.outsiders, at, b)
}

func (h *heap) removeOutsider(b *block) {
	if at, found := slices.BinarySearchFunc(h.outsiders, b.address, byAddress); found {
		h.outsiders = slices.Delete(h.outsiders, at, at+1)
	}
}

// nearest returns the block, live or freed, in whose slot or margin an address lies, or nil.
func (h *heap) nearest(address addr.Device) *block {
	if at := uintptr(address-h.base) / runBytes; at < uintptr(len(h.runs)) {
		r := h.runs[at]
		if index := int(address-r.base) >> r.shift; index < len(r.blocks) {
			return r.blocks[index]
		}
		return nil
	}
	at, _ := slices.BinarySearchFunc(h.outsiders, address, byAddress)
	if b := nearest(address, h.outsiders[max(at-1, 0):min(at+1, len(h.outsiders))]); b != nil && b.distance(address) <= margin {
		return b
	}
	return nil
}

// holding returns the live block that has an address, or nil.
func (h *heap) holding(address addr.Device) *block {
	if b := h.nearest(address); b != nil && !b.freed && b.distance(address) == 0 {
		return b
	}
	return nil
}

func nearest(address addr.Device, blocks []*block) (best *block) {
	for _, b := range blocks {
		if best == nil || b.distance(address) < best.distance(address) {
			best = b
		}
	}
	return best
}

func (h *heap) liveBlocks(yield func(*block) bool) {
	lists := [][]*block{h.outsiders}
	for _, r := range slices.Compact(slices.Clone(h.runs)) {
		lists = append(lists, r.blocks)
	}
	for _, b := range slices.Concat(lists...) {
		if !b.freed && !yield(b) {
			return
		}
	}
}
