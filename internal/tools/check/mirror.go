package check

import (
	"bytes"
	"cmp"
	"math/bits"
	"slices"

	"ferry/internal/core/addr"
	"ferry/internal/core/event"
	"ferry/internal/core/mapping"
	"ferry/internal/core/request"
)

// mirror is a range of the host, its copy on the device, and what both held when they last agreed.
type mirror struct {
	mapping.Mapping
	madeBy construct

	base      []byte   // nil until the first copy
	synced    []uint64 // a bit for each byte of base that means something
	low, high int      // bound those bytes

	mappedTo    bool // its construct filled it from the host
	isUsed      bool // a kernel has read some of what it wrote
	everFetched bool
	changedBy   *action   // the last kernel that wrote it since it all came back
	changers    []*action // the last for each chunk; nil until a kernel has written it
	isInherited bool      // the host's copy had the marks of another mapping when it was sent
	// consumed says that the last kernel that was given it left it as it was. What earlier ones wrote
	// has then served its purpose on the device, and need not come back.
	consumed bool
	watched
}

func (m *mirror) isSynced(at int) bool { return m.synced[at/64]>>(at%64)&1 != 0 }

func (m *mirror) countSynced(at, size int) (count int) {
	for end := at + size; at < end; at = (at + 64) &^ 63 {
		count += bits.OnesCount64(m.synced[at/64] & (^uint64(0) >> (64 - min(end-at, 64)) << (at % 64)))
	}
	return count
}

func (m *mirror) setSynced(at, size int, synced bool) {
	for end := at + size; at < end && m.synced != nil; at = (at + 64) &^ 63 {
		mask := ^uint64(0) >> (64 - min(end-at, 64)) << (at % 64)
		if m.synced[at/64] &^= mask; synced {
			m.synced[at/64] |= mask
		}
	}
}

// stretch is a part of a mirror, as each side has it now.
type stretch struct {
	*mirror
	at                         int
	host, device, base, shadow []byte
}

func (s *stretch) address(i int) addr.Device { return s.Device + addr.Device(s.at+i) }

// hostChanged and deviceChanged say what has happened to a byte since the two sides agreed on it.
func (s *stretch) hostChanged(i int) bool {
	return s.isSynced(s.at+i) && (s.shadow[i] == stale || s.shadow[i] == sound && s.host[i] != s.base[i])
}

func (s *stretch) deviceChanged(i int) bool {
	return s.device[i] != s.base[i] && s.shadow[i] == sound && s.isSynced(s.at+i)
}

// stretchBytes is small enough that one difference does not make a large comparison slow.
const stretchBytes = 1024

// compare yields the synced part of a range in stretches. It stops where the host's memory is gone.
func (d *checked) compare(m *mirror, at, size int) func(func(*stretch) bool) {
	return func(yield func(*stretch) bool) {
		s := stretch{mirror: m}
		var ahead []byte
		for end := min(at+size, m.high); ; ahead = ahead[len(s.host):] {
			if s.at = max(s.at+len(s.host), at, m.low); len(ahead) == 0 && s.at < end {
				ahead = d.watch.buffer[:min(end-s.at, len(d.watch.buffer))]
				ahead = ahead[:(m.Begin + addr.Host(s.at)).Peek(ahead)]
			}
			size := uintptr(min(len(ahead), stretchBytes))
			if size == 0 {
				return
			}
			s.host, s.base = ahead[:size], m.base[s.at:][:size]
			s.device, s.shadow = d.bytes(s.address(0), size), d.shadow(s.address(0), size)
			if !yield(&s) {
				return
			}
		}
	}
}

func (d *checked) mapped(s *step, made *mapping.Mapping, routine string) {
	b := d.heap.nearest(made.Device)
	b.address, b.size, b.madeBy = made.Device, made.Size(), s.construct
	b.bornAfter = d.checker.order.count
	if b.hostReaches { // the host's writes cannot be seen
		fill(d.shadow(b.address, b.size), sound)
	} else {
		fill(d.bytes(b.address, b.size), poison)
		fill(d.shadow(b.address, b.size), unfilled)
	}
	if routine != "" {
		b.routine = routine
		return
	}
	if b.source = *made; s.fresh == nil {
		s.fresh = map[*mirror]bool{}
	}
	s.fresh[d.addMirror(b, made, s.construct)] = true
}

// planned notes what a kernel is given. Its private copies mirror nothing.
func (d *checked) planned(s *step, op *event.Operation) {
	for i := 0; i < len(op.Plan.Items) && op.Construct == event.Target; i++ {
		item, m := &op.Plan.Items[i], op.Plan.Mapping(i)
		if m == nil {
			continue
		}
		b := d.heap.holding(m.Device)
		if b == nil {
			continue
		}
		if item.Type.Has(request.Private) {
			d.dropMirrors(b)
		}
		s.name(b)
	}
}

// firstAfter returns the place of the block's first mirror that ends after an address.
func (b *block) firstAfter(address addr.Device) int {
	at, _ := slices.BinarySearchFunc(b.mirrors, address+1, func(m *mirror, address addr.Device) int {
		return cmp.Compare(m.Translate(m.End), address)
	})
	return at
}

// mirrorAt returns the mirror that has an address, or nil.
func (b *block) mirrorAt(address addr.Device) *mirror {
	if at := b.firstAfter(address); at < len(b.mirrors) && b.mirrors[at].Device <= address {
		return b.mirrors[at]
	}
	return nil
}

func (d *checked) addMirror(b *block, of *mapping.Mapping, by construct) *mirror {
	m := &mirror{Mapping: *of, madeBy: by}
	b.mirrors = slices.Insert(b.mirrors, b.firstAfter(of.Device), m)
	return m
}

func (d *checked) dropMirrors(b *block) {
	for _, m := range b.mirrors {
		d.watch.drop(m)
	}
	b.mirrors = nil
}

// associate mirrors an association that has its part of an allocation to itself.
func (d *checked) associate(s *step, of *mapping.Mapping) {
	b, end := d.heap.holding(of.Device), of.Translate(of.End)
	if b == nil || end > b.end() || b.hostReaches {
		return
	}
	if at := b.firstAfter(of.Device); at == len(b.mirrors) || b.mirrors[at].Device >= end {
		d.addMirror(b, of, s.construct)
	}
}

func (d *checked) disassociate(of *mapping.Mapping) {
	b := d.heap.holding(of.Device)
	if b == nil {
		return
	}
	if m := b.mirrorAt(of.Device); m != nil && m.Begin == of.Begin {
		d.watch.drop(m)
		b.mirrors = slices.Delete(b.mirrors, b.firstAfter(of.Device), b.firstAfter(of.Device)+1)
		replace(d.shadow(m.Device, m.Size()), stale, sound)
	}
}

func replace(shadow []byte, old, replacement byte) {
	for i := bytes.IndexByte(shadow, old); i >= 0 && i < len(shadow); i++ {
		if shadow[i] == old {
			shadow[i] = replacement
		}
	}
}

// unmapped remembers a mapping that ends with results, in case the host reads its own old copy.
func (d *checked) unmapped(s *step, ended *mapping.Mapping, failed bool) {
	b := d.heap.holding(ended.Device)
	b.freedBy = s.construct
	if m := b.mirrorAt(ended.Device); m != nil && !failed && d.hasResults(m) {
		d.checker.dropped.add(&result{device: d, block: b, mirror: m, host: m.base})
		d.noteUnused(b, m)
	}
}
