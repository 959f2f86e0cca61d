package instrument

import (
	"bytes"
	"debug/elf"
	"math/bits"
	"strings"

	"ferry/internal/device/image"
	"ferry/internal/device/image/x86"
	"ferry/internal/tools/debuginfo"
)

// Routines names the worker's routines that an instrumented image calls, less their prefix.
var Routines = [...]string{"access", "note", "load4", "load8", "load16", "store4", "store8", "store16"}

const (
	slowPath = iota
	anyNote
	loadNotes
	storeNotes = loadNotes + 3
)

// The layout of a note, as in kernel.h.
const (
	noteGuarded     = 1 << 8
	noteSiteShift   = 9
	noteSizeShift   = 32
	noteWritesShift = 40
	noteSyncShift   = 41

	// MostSites bounds the instructions that the images of one device can have noted.
	MostSites = 1 << (noteSizeShift - noteSiteShift)
)

const (
	ordersNothing = iota
	ordersReads
	ordersAll
)

// Site is an instruction whose accesses are checked for races.
type Site struct {
	Address uint64 // in the original
	Updates bool   // it reads what it writes
	// MayBeAtomic says that it is an atomic instruction of which the source says nothing, so a plain load of the
	// same bytes may be an atomic one.
	MayBeAtomic bool
	IsMasked    bool // it may leave some of its bytes alone
}

// Kernels says how to instrument an image.
type Kernels struct {
	Routines  [len(Routines)]uint64
	FirstSite int
	Atomics   debuginfo.Atomics
}

type kernelProbes struct {
	*translation
	Kernels
	image    *image.Image
	imports  map[uint64]string // by slot
	calls    map[string][]uint64
	sites    []Site
	hasFrame bool // the current function keeps its own variables at RBP
}

var framePrologue = []byte{0x55, 0x48, 0x89, 0xe5}

func (k *kernelProbes) probe(i int, keepsFlags bool) {
	s := &k.steps[i]
	if s.startsFunction {
		k.hasFrame = i+1 < len(k.steps) && bytes.Equal(append(bytes.Clone(s.bytes), k.steps[i+1].bytes...), framePrologue)
	}
	access, called := s.Access(), k.importCalled(s)
	if called != "" {
		k.calls[called] = append(k.calls[called], s.address)
	}
	callsCopier := called == "memcpy" || called == "memmove" || called == "memset"
	if !callsCopier && (access.Use == x86.Unused || s.Memory.Base == x86.RSP || k.hasFrame && s.Memory.Base == x86.RBP) {
		return
	}
	if keepsFlags {
		k.saveFlags()
	}
	if callsCopier {
		k.note(anyNote, at(s.address), k.addSite(Site{Address: s.address}))
	} else {
		use := k.useOf(i, access)
		k.compare(s, use, access.Size)
		if use != sparseLoad && !k.isConstant(s) {
			k.noteAccess(i, use, access.Size)
		}
	}
	if keepsFlags {
		k.restoreFlags()
	}
}

// compare looks at the shadow, and calls the slow path unless every byte is sound.
func (k *kernelProbes) compare(s *step, use use, size int) {
	var branches []int
	for m, left := s.operand(), size; left > 0; {
		part := min(1<<(bits.Len(uint(left))-1), 8)
		k.compareShadow(m, part)
		branches = append(branches, k.relative(0, 0x0f, 0x85)) // jne
		m.Displacement, left = m.Displacement+int32(part), left-part
	}
	k.detour(s, branches, func() {
		k.moveStack(-redZone)
		k.push(x86.RDI)
		k.withMemory(rexW, opLea, x86.RDI, s.operand())
		k.push32(uint32(use)<<8 | uint32(size)) // the slow path pops it
		k.call(k.word(slowPath))
		k.pop(x86.RDI)
		k.moveStack(redZone)
	})
}

func (k *kernelProbes) addSite(site Site) (note uint64) {
	k.sites = append(k.sites, site)
	return uint64(k.FirstSite+len(k.sites)-1) << noteSiteShift
}

func (k *kernelProbes) noteAccess(i int, use use, size int) {
	s, writes := &k.steps[i], use >= update
	line := k.Atomics.At(s.address)
	note := k.addSite(Site{Address: s.address, Updates: use == update || use == bitsUpdate, MayBeAtomic: s.IsAtomic() && line == debuginfo.NotAtomic, IsMasked: use == mayStore})
	routine := loadNotes
	if writes {
		routine, note = storeNotes, note|1<<noteWritesShift
	}
	switch {
	case s.IsAtomic() || line != debuginfo.NotAtomic:
		k.note(anyNote, s.operand(), note|uint64(size)<<noteSizeShift|noteGuarded|k.orders(i, line)<<noteSyncShift)
	case size == 4 || size == 8:
		k.note(routine+size/8, s.operand(), note|uint64(size)<<noteSizeShift)
	case size%16 == 0:
		for m, left := s.operand(), size; left > 0; m.Displacement, left = m.Displacement+16, left-16 {
			k.note(routine+2, m, note|16<<noteSizeShift)
		}
	default:
		k.note(anyNote, s.operand(), note|uint64(size)<<noteSizeShift)
	}
}

// orders says what an atomic access may put after other threads' work. One that only adds to a sum orders nothing.
func (k *kernelProbes) orders(i int, line debuginfo.Atomicity) uint64 {
	switch s := &k.steps[i]; {
	case line == debuginfo.AtomicUpdate, line == debuginfo.NotAtomic && s.ComparesAndSwaps() && k.isRetriedUpdate(i):
		return ordersNothing
	case s.FetchesAndAdds():
		return ordersReads
	case line == debuginfo.AtomicRead, s.Swaps():
		return ordersAll
	case line == debuginfo.AtomicCapture:
		return ordersReads
	case s.ComparesAndSwaps():
		return ordersAll
	}
	return ordersNothing
}

func (k *kernelProbes) note(routine int, address x86.Operand, note uint64) {
	k.moveStack(-redZone)
	k.push(x86.RDI)
	k.push(x86.RSI)
	k.withMemory(rexW, opLea, x86.RDI, address)
	k.put(rexW, 0xb8+byte(x86.RSI)) // movabs
	k.put64(note)
	k.call(k.word(routine))
	k.pop(x86.RSI)
	k.pop(x86.RDI)
	k.moveStack(redZone)
}

func (k *kernelProbes) isConstant(s *step) bool {
	if s.Memory.Base != x86.RIP {
		return false
	}
	section := sectionAt(k.image.ELF, s.end()+uint64(s.Memory.Displacement))
	return section != nil && isConstant(section)
}

func sectionAt(file *elf.File, address uint64) *elf.Section {
	for _, section := range file.Sections {
		if section.Flags&(elf.SHF_ALLOC|elf.SHF_TLS) == elf.SHF_ALLOC && address-section.Addr < section.Size {
			return section
		}
	}
	return nil
}

func isConstant(section *elf.Section) bool {
	return section.Flags&elf.SHF_WRITE == 0 || strings.HasPrefix(section.Name, ".got") || section.Name == ".data.rel.ro"
}

// importCalled names the function of another file that a step calls, directly or through the linker's stub, or returns "".
func (k *kernelProbes) importCalled(s *step) string {
	flow := s.Flow()
	if (flow == x86.IndirectCall || flow == x86.JumpToMemory) && s.HasMemory && s.Memory.Base == x86.RIP {
		return k.imports[s.end()+uint64(s.Memory.Displacement)]
	}
	if flow != x86.Call && flow != x86.Jump {
		return ""
	}
	section := sectionAt(k.image.ELF, s.destination())
	if section == nil || !strings.Contains(section.Name, "plt") {
		return ""
	}
	const markerBytes = 4 // of an endbr64 before the jump
	for _, address := range []uint64{s.destination(), s.destination() + markerBytes} {
		if in, err := x86.Decode(k.image.Bytes[section.Offset+address-section.Addr:]); err == nil && in.Flow() == x86.JumpToMemory {
			return k.importCalled(&step{Instruction: in, address: address})
		}
	}
	return ""
}
