package capture

import (
	"cmp"
	"slices"

	"ferry/internal/core/addr"
	"ferry/internal/core/event"
	"ferry/internal/core/mapping"
	"ferry/internal/core/offload"
	"ferry/internal/core/request"
	"ferry/internal/device/image"
	"ferry/internal/tools/debuginfo"
	"ferry/internal/tools/recording"
)

// block is a live range of device memory.
type block struct {
	begin, end addr.Device
	mappings   []*mapping.Surveyed // none for an allocation; several if the program has associated parts of one
	isConstant bool
	isPrivate  bool

	number int // in the recording, or unreached
	layout *debuginfo.Layout
	origin addr.Device // of the layout
}

const unreached = -1

// memory is every block of a device.
type memory struct {
	blocks   []*block // by address
	mappings []mapping.Surveyed
	origins  map[addr.Device]*block // for the sections that the program indexes from outside
	globals  map[addr.Host]*block
	items    []*block // what each of the kernel's items names, or nil
	caller   addr.Host

	lowest, highest addr.Device
}

func survey(d *offload.Device, op *event.Operation) *memory {
	m := &memory{mappings: d.Table.Survey(), origins: map[addr.Device]*block{}, globals: map[addr.Host]*block{}, caller: op.Caller}
	used, places := d.Table.SurveyPlan(&op.Plan)
	var all []*block
	for _, list := range [][]mapping.Surveyed{used, m.mappings} {
		for i := range list {
			if s := &list[i]; s.Device != 0 { // the plan shows the mappings that it keeps in transit
				all = append(all, &block{begin: s.Device, end: s.Translate(s.End), mappings: []*mapping.Surveyed{s}})
			}
		}
	}
	for _, a := range d.Allocations() {
		all = append(all, &block{begin: a.Address, end: a.Address + addr.Device(a.Size)})
	}
	m.join(all)
	m.markConstants(d)
	for i, place := range places {
		var b *block
		if place >= 0 {
			b = m.holding(used[place].Device)
		}
		if m.items = append(m.items, b); b != nil && op.Plan.Items[i].Type.Has(request.Private) {
			b.isPrivate = true
		}
	}
	return m
}

// join makes one block of those that overlap.
func (m *memory) join(all []*block) {
	slices.SortStableFunc(all, func(x, y *block) int { return cmp.Compare(x.begin, y.begin) })
	m.lowest = ^addr.Device(0)
	for _, b := range all {
		parts := b.mappings
		if last := len(m.blocks) - 1; last < 0 || m.blocks[last].end <= b.begin {
			b.number, m.blocks = unreached, append(m.blocks, b)
		} else {
			m.blocks[last].end, b = max(m.blocks[last].end, b.end), m.blocks[last]
			b.mappings = append(b.mappings, parts...)
		}
		m.lowest, m.highest = min(m.lowest, b.begin), max(m.highest, b.end)
		for _, s := range parts {
			if origin := s.Translate(s.Origin); s.Origin != 0 && (origin < b.begin || origin >= b.end) {
				m.origins[origin], m.lowest, m.highest = b, min(m.lowest, origin), max(m.highest, origin)
			}
			if s.Declared {
				m.globals[s.Begin] = b
			}
		}
	}
}

func (m *memory) markConstants(d *offload.Device) {
	for _, l := range d.Runtime().Libraries() {
		for _, entry := range l.Entries {
			if b := m.globals[entry.Address]; b != nil {
				b.isConstant = entry.Kind == request.IndirectEntry || slices.ContainsFunc(l.WithCompiled(), func(i *image.Image) bool {
					_, has := i.Symbols()[entry.Name]
					return has && i.Target != image.NVIDIA && !i.IsVariable(entry.Name) // the host can write NVIDIA's constant memory
				})
			}
		}
	}
}

// holding returns the block that an address is in, or just past, or nil.
func (m *memory) holding(address addr.Device) *block {
	after, _ := slices.BinarySearchFunc(m.blocks, address+1, func(b *block, a addr.Device) int { return cmp.Compare(b.begin, a) })
	if after == 0 || address > m.blocks[after-1].end {
		return nil
	}
	return m.blocks[after-1]
}

// target returns the block that a word would point to, or nil.
func (m *memory) target(word addr.Device) *block {
	if word < m.lowest || word > m.highest {
		return nil
	}
	return cmp.Or(m.holding(word), m.origins[word])
}

// attachedTarget is target for a pointer that the runtime has attached. The origin of a section may lie in
// another block, so the host's pointer says which is meant, unless it has changed since.
func (m *memory) attachedTarget(pointer addr.Host, word addr.Device) *block {
	var value addr.Host
	pointer.Peek(addr.Of(&value).Bytes(addr.PointerSize))
	at, _ := slices.BinarySearchFunc(m.mappings, value+1, func(s mapping.Surveyed, a addr.Host) int { return cmp.Compare(s.End, a) })
	if at < len(m.mappings) && m.mappings[at].Device != 0 && m.mappings[at].Translate(value) == word {
		return m.holding(m.mappings[at].Device)
	}
	return cmp.Or(m.origins[word], m.holding(word))
}

// attached returns the block's attached pointers: where each is on the device, and on the host.
func (b *block) attached() map[addr.Device]addr.Host {
	all := map[addr.Device]addr.Host{}
	for _, s := range b.mappings {
		for _, pointer := range s.Attached {
			all[s.Translate(pointer)] = pointer
		}
	}
	return all
}

// call offers a name for the block. The first with a type is kept, or else the first.
func (b *block) call(l *debuginfo.Layout, origin addr.Device) {
	if l != nil && l.IsNamed() && (b.layout == nil || !b.layout.IsTyped() && l.IsTyped()) {
		b.layout, b.origin = l, origin
	}
}

// callByMapping offers the name that the block was mapped by, if that covers all of it.
func (b *block) callByMapping(caller addr.Host) {
	for _, s := range b.mappings {
		if (b.layout == nil || !b.layout.IsTyped()) && s.Size() == uintptr(b.end-b.begin) {
			l := debuginfo.LayoutOf(&s.Mapping, caller)
			b.call(l, s.Translate(addr.Host(l.Origin())))
		}
	}
}

func (b *block) scalarAt(address addr.Device) debuginfo.Scalar {
	if b.layout == nil {
		return debuginfo.Scalar{}
	}
	return b.layout.ScalarAt(int64(address - b.origin))
}

func (b *block) describe(d *debuginfo.Describer) recording.Block {
	stored := recording.Block{Size: int64(b.end - b.begin), Skew: int64(b.begin % recording.Alignment), Constant: b.isConstant, Private: b.isPrivate}
	if b.layout != nil {
		stored.Layout, stored.Origin = d.Describe(b.layout), int64(b.origin-b.begin)
	}
	return stored
}
