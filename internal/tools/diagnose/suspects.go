package diagnose

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strconv"
	"strings"

	"ferry/internal/core/addr"
	"ferry/internal/core/mapping"
	"ferry/internal/core/offload"
	"ferry/internal/core/request"
	"ferry/internal/tools/debuginfo"
)

// The limits of a search, which keep a report within seconds.
const (
	searchedEach   = 64 << 20 // bytes of one mapping
	searchedInAll  = 512 << 20
	searchedNulls  = 4 << 10 // bytes of one mapping: zeros are too common to ask about them all
	mostCandidates = 1 << 20
	mostLookups    = 4096
	mostSuspects   = 4
)

// trouble is what is wrong with a pointer, from the most telling down.
type trouble int

const (
	pointsToHost trouble = iota
	pointsToFreed
	isNull
	pointsNowhere // or to memory that another library allocated
)

// suspect is a pointer that a kernel can reach, and that it cannot follow.
type suspect struct {
	kernel  *offload.Activity
	trouble trouble
	value   addr.Host

	argument int               // its place in the kernel's items, if holder is nil
	holder   *mapping.Surveyed // the mapping that it is a member of
	at       addr.Host

	member debuginfo.Member // set by name
}

// search looks for suspects. It reads the host's copy of each mapping, since a device that has
// faulted gives nothing back.
type search struct {
	scene  *offload.Scene
	blocks []block
	host   hostMemory
	left   uintptr // bytes
	seen   map[*mapping.Surveyed]bool
	buffer []byte
	found  []suspect

	layouts map[*mapping.Surveyed]*debuginfo.Layout
}

func newSearch(scene *offload.Scene, kernels []*offload.Activity) *search {
	s := &search{
		scene: scene, blocks: blocksOf(scene), host: readHostMemory(), left: searchedInAll,
		seen: map[*mapping.Surveyed]bool{}, buffer: make([]byte, 64<<10), layouts: map[*mapping.Surveyed]*debuginfo.Layout{},
	}
	slices.SortFunc(s.blocks, func(x, y block) int { return cmp.Compare(x.address, y.address) })
	for _, k := range kernels {
		s.arguments(k)
	}
	for _, k := range kernels {
		s.members(k)
	}
	return s
}

func (s *search) isLive(address addr.Device) bool {
	next, _ := slices.BinarySearchFunc(s.blocks, address+1, func(b block, a addr.Device) int { return cmp.Compare(b.address, a) })
	return next > 0 && uintptr(address-s.blocks[next-1].address) <= s.blocks[next-1].size // one past the end is a pointer too
}

func (s *search) arguments(k *offload.Activity) {
	d := s.scene.Device
	for i, item := range k.Items {
		if !item.Type.Has(request.KernelParameter) || k.Places[i] >= 0 || s.isLive(addr.Device(item.Begin)) {
			continue
		}
		found := suspect{kernel: k, argument: i, value: item.Begin, trouble: pointsNowhere}
		switch isValue := item.Type.Has(request.Literal); {
		case isValue && item.Size != addr.PointerSize && item.Size != 0:
			continue
		case d.Holds(addr.Device(item.Begin)):
			found.trouble = pointsToFreed
		case s.host.holds(item.Begin) && d.Info.ReachesHost:
			continue
		case s.host.holds(item.Begin):
			found.trouble = pointsToHost
		case item.Begin == 0 && !isValue:
			found.trouble = isNull
		}
		s.found = append(s.found, found)
	}
}

// members searches the kernel's mappings, and those that their attached pointers lead to.
func (s *search) members(k *offload.Activity) {
	var queue []*mapping.Surveyed
	for i := range k.Mappings {
		queue = append(queue, &k.Mappings[i])
	}
	slices.SortStableFunc(queue, func(x, y *mapping.Surveyed) int { return cmp.Compare(x.Size(), y.Size()) })
	own := map[addr.Host]bool{}
	for _, m := range queue {
		own[m.Begin] = true
	}
	for direct := len(queue); len(queue) > 0; queue, direct = queue[1:], direct-1 {
		for _, pointer := range s.scan(k, queue[0], direct > 0) {
			if next := hostMapping(s.scene.Mappings, pointer); next != nil && !own[next.Begin] && !s.seen[next] {
				s.seen[next], queue = true, append(queue, next)
			}
		}
	}
}

// globals searches what is declared on the device. Nothing says whether the kernel uses it.
func (s *search) globals(k *offload.Activity) {
	for i := range s.scene.Mappings {
		if m := &s.scene.Mappings[i]; m.Declared && !s.seen[m] {
			s.scan(k, m, false)
		}
	}
}

// scan notes the words of a mapping that may be bad pointers, and returns the attached ones.
func (s *search) scan(k *offload.Activity, m *mapping.Surveyed, nulls bool) (attached []addr.Host) {
	const perCall = 4096 // what one more mapping costs, in bytes searched
	pending := m.Attached
	end := min(m.End, m.Begin+searchedEach)
	for at := (m.Begin + addr.PointerSize - 1) &^ (addr.PointerSize - 1); at+addr.PointerSize <= end && s.left > 0; {
		words := s.buffer[:at.Peek(s.buffer[:min(len(s.buffer), int(end-at))])&^(addr.PointerSize-1)]
		if len(words) == 0 {
			break
		}
		s.left -= min(s.left, uintptr(len(words)+perCall))
		for ; len(words) > 0 && len(s.found) < mostCandidates; words, at = words[addr.PointerSize:], at+addr.PointerSize {
			value := addr.Host(binary.LittleEndian.Uint64(words))
			for len(pending) > 0 && pending[0] < at {
				pending = pending[1:]
			}
			switch {
			case len(pending) > 0 && pending[0] == at:
				attached = append(attached, value)
			case value == 0 && nulls && at-m.Begin < searchedNulls:
				s.found = append(s.found, suspect{kernel: k, trouble: isNull, holder: m, at: at})
			case !s.scene.Device.Info.ReachesHost && s.host.holds(value) && !s.isLive(addr.Device(value)):
				s.found = append(s.found, suspect{kernel: k, trouble: pointsToHost, value: value, holder: m, at: at})
			}
		}
		if len(s.found) >= mostCandidates {
			break
		}
	}
	return attached
}

// pick names the first few suspects that keep accepts, once for each member of an array's elements.
// It drops the words that the debug information shows to be no pointers.
func (s *search) pick(keep func(*suspect) bool) (picked []suspect) {
	told, lookups := map[string]bool{}, 0
	for _, found := range s.found {
		if len(picked) == mostSuspects || lookups == mostLookups {
			break
		}
		if !keep(&found) || found.holder != nil && !s.layoutOf(&found).MayHoldPointers() {
			continue
		}
		lookups++
		found.member = s.name(&found)
		if m := found.member; m.Known && !m.Pointer || !m.Known && found.holder != nil && found.trouble == isNull {
			continue
		}
		if key := withoutIndices(found.member.Path); !told[key] {
			told[key], picked = true, append(picked, found)
		}
	}
	// Most objects with virtual functions never have one called on the device.
	if plain := slices.DeleteFunc(slices.Clone(picked), func(p suspect) bool { return p.member.Virtual }); len(plain) > 0 {
		return plain
	}
	return picked
}

func (s *search) layoutOf(found *suspect) *debuginfo.Layout {
	if s.layouts[found.holder] == nil {
		s.layouts[found.holder] = debuginfo.LayoutOf(&found.holder.Mapping, found.kernel.Caller)
	}
	return s.layouts[found.holder]
}

func (s *search) name(found *suspect) debuginfo.Member {
	if found.holder != nil {
		return s.layoutOf(found).At(found.at)
	}
	name := argumentName(found.kernel, found.argument)
	if section := strings.LastIndexByte(name, '['); section > 0 && strings.Contains(name[section:], ":") {
		name = name[:section]
	}
	return debuginfo.Member{Path: name, Pointer: true, Known: debuginfo.VariableOf(found.kernel.Items[found.argument].Name).Expression != ""}
}

func withoutIndices(path string) string {
	inside := false
	return strings.Map(func(r rune) rune {
		if inside = r == '[' || inside && r != ']'; inside {
			return -1
		}
		return r
	}, path)
}

func argumentName(k *offload.Activity, i int) string {
	if name := debuginfo.VariableOf(k.Items[i].Name).Expression; name != "" {
		return name
	}
	number := 1
	for _, item := range k.Items[:i] {
		if item.Type.Has(request.KernelParameter) {
			number++
		}
	}
	return "argument " + strconv.Itoa(number)
}
