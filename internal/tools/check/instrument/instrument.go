// Package instrument rewrites x86-64 code so that a probe precedes each access to memory.
//
// An image gains a segment with a copy of its code. There a probe is one compare through the GS segment, with a
// branch that is taken only if a byte is not sound, and a call that notes the access for races. Each function's old
// entry jumps to the copy, so addresses of functions keep their meaning. Code that cannot be decoded stays as it
// is, and runs unchecked. The host's own code is copied in the same way, with other probes: see host.go.
package instrument

import (
	"bytes"
	"cmp"
	"debug/elf"
	"encoding/binary"
	"errors"
	"maps"
	"math"
	"slices"
	"sort"

	"ferry/internal/device/image"
	"ferry/internal/device/image/x86"
)

// Image is an instrumented image.
type Image struct {
	Bytes []byte
	// Unchecked lists the addresses of the functions that could not be decoded.
	Unchecked []uint64
	// Operands lists where the copy, and what is left of the original, names an address by its distance.
	Operands []image.Operand

	// Sites are numbered from Kernels.FirstSite.
	Sites []Site
	// Calls has the addresses of the original's calls of other files' functions, by name.
	Calls map[string][]uint64
	Origins
}

// Origins leads from a copy back to the original.
type Origins struct {
	origins    []origin // by copy
	begin, end uint64
}

// origin says that the copy's code from an address on stands for an instruction of the original.
type origin struct{ copy, original uint64 }

// Original returns the address of the instruction that an address of the copy stands for.
func (i *Origins) Original(address uint64) uint64 {
	at, exact := slices.BinarySearchFunc(i.origins, address, func(o origin, address uint64) int { return cmp.Compare(o.copy, address) })
	if !exact {
		at--
	}
	if address < i.begin || address >= i.end || at < 0 {
		return address
	}
	return i.origins[at].original
}

// step is an instruction of the original.
type step struct {
	x86.Instruction
	address        uint64
	bytes          []byte
	startsFunction bool
}

func (s *step) end() uint64         { return s.address + uint64(s.Length) }
func (s *step) destination() uint64 { return s.end() + uint64(s.Immediate) }

// program is the decoded code of an image.
type program struct {
	steps   []step // by address
	entries []uint64
	skipped []uint64
}

func (p *program) index(address uint64) (int, bool) {
	return sort.Find(len(p.steps), func(i int) int { return cmp.Compare(address, p.steps[i].address) })
}

// ErrTooLarge is what Rewrite returns for an image whose code could not reach its data.
var ErrTooLarge = errors.New("its code and global variables take more than 2 GiB, or the device's code has more than 8,388,608 accesses")

const (
	pageBytes   = 4096
	usualLength = 4 // of an instruction
)

func pageUp(n uint64) uint64 { return (n + pageBytes - 1) &^ (pageBytes - 1) }

// Rewrite returns an image whose probes call the worker's routines.
func Rewrite(original *image.Image, how Kernels) (*Image, error) {
	var top uint64
	for _, segment := range original.ELF.Progs {
		top = max(top, pageUp(segment.Vaddr+segment.Memsz))
	}
	result := &Image{Bytes: slices.Clone(original.Bytes), Origins: Origins{begin: top}, Calls: map[string][]uint64{}}
	p := decode(original)
	if result.Unchecked = p.skipped; len(p.steps) == 0 {
		return result, nil
	}
	t := newTranslation(p, top, how.Routines[:]...)
	probes := &kernelProbes{translation: t, Kernels: how, image: original, imports: map[uint64]string{}, calls: result.Calls}
	for _, r := range original.References() {
		probes.imports[r.Slot] = r.Name
	}
	t.translate(probes.probe)
	if result.origins, result.end, result.Sites = t.origins, t.here(), probes.sites; result.end > math.MaxInt32 || how.FirstSite+len(result.Sites) > MostSites {
		return nil, ErrTooLarge
	}
	result.Operands = append(t.operands, p.remainingOperands()...)
	image.SortOperands(result.Operands)
	for i, entry := range p.entries {
		section := original.CodeSectionAt(entry)
		room := section.Addr + section.Size - entry
		if i+1 < len(p.entries) {
			room = min(room, p.entries[i+1]-entry)
		}
		if at, decoded := p.index(entry); decoded && room >= jumpBytes {
			jump := assembler{base: entry}
			jump.relative(t.copies[at], opJump)
			copy(result.Bytes[section.Offset+entry-section.Addr:], jump.code)
		}
	}
	return result, result.addSegment(t.code)
}

// remainingOperands leaves out those that the jump at a function's entry overwrites.
func (p *program) remainingOperands() (operands []image.Operand) {
	for n := range p.steps {
		if s := &p.steps[n]; s.HasMemory && s.Memory.Base == x86.RIP {
			at := s.address + uint64(s.DisplacementAt)
			if next, _ := slices.BinarySearch(p.entries, at); next == 0 || p.entries[next-1]+jumpBytes <= at {
				operands = append(operands, image.Operand{At: at, End: s.end(), Target: s.end() + uint64(s.Memory.Displacement)})
			}
		}
	}
	return operands
}

func decode(i *image.Image) *program {
	entries, code, total := map[uint64]bool{}, i.Code(), 0
	for _, stretch := range code {
		total += len(stretch.Bytes)
	}
	p := &program{steps: make([]step, 0, total/usualLength)}
	for _, stretch := range code {
		if stretch.IsFunction {
			entries[stretch.Address] = true
		}
		p.decodeFunction(stretch.Address, stretch.Bytes)
	}
	for n := range p.steps { // a stripped image names no outlined region, but takes its address
		if s := &p.steps[n]; s.TakesAddress() && s.Memory.Base == x86.RIP {
			if _, decoded := p.index(s.end() + uint64(s.Memory.Displacement)); decoded {
				entries[s.end()+uint64(s.Memory.Displacement)] = true
			}
		}
	}
	p.entries = slices.Sorted(maps.Keys(entries))
	return p
}

func (p *program) decodeFunction(start uint64, code []byte) {
	first := len(p.steps)
	for at := 0; at < len(code); {
		in, err := x86.Decode(code[at:])
		if err != nil {
			if len(bytes.Trim(code[at:], "\x00")) > 0 { // zeros are a linker's padding
				p.steps, p.skipped = p.steps[:first], append(p.skipped, start)
			}
			return
		}
		p.steps = append(p.steps, step{in, start + uint64(at), code[at:][:in.Length], at == 0})
		at += in.Length
	}
}

// addSegment appends the code, and then a table of segments that has room for one more.
func (i *Image) addSegment(code []byte) error {
	var header elf.Header64
	if _, err := binary.Decode(i.Bytes, binary.LittleEndian, &header); err != nil {
		return err
	}
	offset, size := pageUp(uint64(len(i.Bytes))), uint64(len(code))
	table := i.Bytes[header.Phoff:][:int(header.Phnum)*int(header.Phentsize)]
	header.Phoff, header.Phnum = offset+pageUp(size), header.Phnum+1
	grown := make([]byte, header.Phoff)
	copy(grown, i.Bytes)
	copy(grown[offset:], code)
	if _, err := binary.Encode(grown, binary.LittleEndian, &header); err != nil {
		return err
	}
	var err error
	i.Bytes, err = binary.Append(append(grown, table...), binary.LittleEndian, &elf.Prog64{
		Type: uint32(elf.PT_LOAD), Flags: uint32(elf.PF_R | elf.PF_X), Align: pageBytes,
		Off: offset, Vaddr: i.begin, Paddr: i.begin, Filesz: size, Memsz: size,
	})
	return err
}
