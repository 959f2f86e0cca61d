package image

import (
	"bytes"
	"cmp"
	"debug/elf"
	"maps"
	"regexp"
	"slices"
	"sort"
	"strings"

	"ferry/internal/device/image/x86"
)

// Stretch is an image's code from the start of one function or section to that of the next.
type Stretch struct {
	Address    uint64
	Bytes      []byte
	IsFunction bool
}

// isCode leaves out the linker's stubs, which touch only its own tables.
func isCode(s *elf.Section) bool {
	return s.Type == elf.SHT_PROGBITS && s.Flags&elf.SHF_EXECINSTR != 0 && !strings.Contains(s.Name, "plt")
}

// CodeSectionAt returns the section of compiled code that holds an address, or nil.
func (i *Image) CodeSectionAt(address uint64) *elf.Section {
	for _, section := range i.ELF.Sections {
		if isCode(section) && address-section.Addr < section.Size {
			return section
		}
	}
	return nil
}

// Code returns all of the image's compiled code, by address.
func (i *Image) Code() (code []Stretch) {
	isFunction := map[uint64]bool{}
	for _, section := range i.ELF.Sections {
		if isCode(section) && section.Size > 0 {
			isFunction[section.Addr] = false
		}
	}
	static, _ := i.ELF.Symbols() // local names may repeat, so the image's own index will not do
	for _, symbol := range slices.AppendSeq(static, maps.Values(i.Symbols())) {
		if elf.ST_TYPE(symbol.Info) == elf.STT_FUNC && i.CodeSectionAt(symbol.Value) != nil {
			isFunction[symbol.Value] = true
		}
	}
	starts := slices.Sorted(maps.Keys(isFunction))
	for n, start := range starts {
		section := i.CodeSectionAt(start)
		end := section.Addr + section.Size
		if n+1 < len(starts) {
			end = min(end, starts[n+1])
		}
		code = append(code, Stretch{start, i.Bytes[section.Offset+start-section.Addr:][:end-start], isFunction[start]})
	}
	return code
}

// Operand is the place where an x86-64 instruction names an address by its distance.
type Operand struct {
	At     uint64 // the distance's four bytes
	End    uint64 // the instruction's end, which the distance is from
	Target uint64
}

// uses is how an x86-64 image reaches its own data. Both lists are sorted.
type uses struct {
	accesses []Operand // those that load or store
	pointers []uint64  // the addresses that code or data holds as values
	complete bool
}

// A scalar has at most this size. The address of anything larger may be taken with an offset that
// lies outside it, and then looks like a neighbor's.
const scalarBytes = 16

// Accesses returns the operands by which an x86-64 image loads and stores a variable, and whether
// it has no other way to the variable.
func (i *Image) Accesses(name string) (operands []Operand, isAll bool) {
	symbol := i.Symbols()[name]
	if symbol.Size > scalarBytes {
		return nil, false
	}
	all := i.uses()
	next, _ := slices.BinarySearch(all.pointers, symbol.Value)
	isPointedAt := next < len(all.pointers) && all.pointers[next]-symbol.Value < symbol.Size
	return OperandsWithin(all.accesses, symbol), all.complete && !isPointedAt
}

// SortOperands orders operands by their targets.
func SortOperands(operands []Operand) {
	slices.SortFunc(operands, func(x, y Operand) int { return cmp.Compare(x.Target, y.Target) })
}

// OperandsWithin returns those of the sorted operands that name a part of a symbol.
func OperandsWithin(operands []Operand, symbol elf.Symbol) []Operand {
	from := func(address uint64) int {
		return sort.Search(len(operands), func(n int) bool { return operands[n].Target >= address })
	}
	return operands[from(symbol.Value):from(symbol.Value+symbol.Size)]
}

const (
	packedRelocations = elf.SectionType(19) // SHT_RELR
	moveAbsoluteBytes = 10
)

// bookkeeping matches the records by which clang keeps a declare target variable in the image.
var bookkeeping = regexp.MustCompile(`^\.(.+\.ref$|(omp_)?offloading\.entry\.)`)

// unreadWords returns the addresses of the words in those records, which no code follows.
func (i *Image) unreadWords() map[uint64]bool {
	const mostBytes = 64
	words := map[uint64]bool{}
	static, _ := i.ELF.Symbols() // in a stripped image, every pointer counts
	for _, symbol := range static {
		if symbol.Size <= mostBytes && bookkeeping.MatchString(symbol.Name) {
			for at := uint64(0); at < symbol.Size; at += 8 {
				words[symbol.Value+at] = true
			}
		}
	}
	return words
}

func (i *Image) readUses() (u uses) {
	u.complete = i.ELF.SectionByType(packedRelocations) == nil
	symbols, _ := i.ELF.DynamicSymbols() // without any, no relocation names one
	unread := i.unreadWords()
	for _, r := range i.relocations() {
		if unread[r.Off] {
			continue
		}
		address := uint64(r.Addend)
		if number := int(elf.R_SYM64(r.Info)); number >= 1 && number <= len(symbols) {
			address += symbols[number-1].Value
		}
		u.pointers = append(u.pointers, address)
	}
	table, _ := i.ELF.DynValue(elf.DT_PLTGOT) // the larger code models count from it
	for _, stretch := range i.Code() {
		for at := 0; at < len(stretch.Bytes); {
			in, err := x86.Decode(stretch.Bytes[at:])
			if err != nil {
				u.complete = u.complete && len(bytes.Trim(stretch.Bytes[at:], "\x00")) == 0 // zeros are a linker's padding
				break
			}
			address := stretch.Address + uint64(at)
			at += in.Length
			end := stretch.Address + uint64(at)
			switch target := end + uint64(in.Memory.Displacement); {
			case in.HasMemory && in.Memory.Base == x86.RIP && in.TakesAddress():
				u.pointers = append(u.pointers, target)
			case in.HasMemory && in.Memory.Base == x86.RIP:
				u.accesses = append(u.accesses, Operand{address + uint64(in.DisplacementAt), end, target})
			case in.Length == moveAbsoluteBytes && !in.HasMemory && len(table) > 0:
				u.pointers = append(u.pointers, table[0]+uint64(in.Immediate))
			}
		}
	}
	SortOperands(u.accesses)
	slices.Sort(u.pointers)
	return u
}
