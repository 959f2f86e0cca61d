package instrument

import (
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"slices"
	"strings"

	"ferry/internal/device/image/x86"
	"ferry/internal/tools/debuginfo"
)

// The host's code is rewritten in the running process. Its copy has no unwinding tables, so a call there pushes the
// original's return address. Exceptions, longjmp and backtraces then work as before. The original runs no more: each place
// where control can come to it, which is an entry, gets a jump to the copy.

// MostHostCode bounds the code of one file.
const MostHostCode = 32 << 20

// Host is what the probes of host code use. Package hostwatch has the other side.
type Host struct {
	Summary, SlowPath uint64
	// The offsets of two thread-local variables: the lowest marked address in the thread's stack, and a flag
	// that an atomic instruction sets.
	StackMark, HasSynced  int32
	AddressBits, UnitBits byte // of the addresses that the summary tells apart, and of those that one of its bytes stands for
}

// How the slow path learns of an access, above its size.
const (
	HostReads   = 1 << 8
	HostWrites  = 1 << 9
	HostReturns = 1 << 10
)

// HostCode is the decoded code of a loaded file.
type HostCode struct {
	*program
	file *elf.File
	bias uint64
}

// DecodeHost reads a file's functions from the memory that it is loaded in.
func DecodeHost(file *elf.File, bias uint64, memory func(address, size uint64) []byte) (*HostCode, error) {
	var tables [2]table
	for i, name := range []string{".eh_frame", ".gcc_except_table"} {
		if section := file.Section(name); section != nil {
			tables[i] = table{data: memory(bias+section.Addr, section.Size), address: bias + section.Addr}
		}
	}
	functions, err := readFunctions(tables[0], tables[1])
	if err != nil {
		return nil, err
	}
	total := uint64(0)
	functions = slices.DeleteFunc(functions, func(f function) bool {
		section := sectionAt(file, f.begin-bias)
		isCode := section != nil && section.Flags&elf.SHF_EXECINSTR != 0 && !strings.Contains(section.Name, "plt") && f.end-bias <= section.Addr+section.Size
		if isCode {
			total += f.end - f.begin
		}
		return !isCode
	})
	if total > MostHostCode {
		return nil, fmt.Errorf("it has more than %d MiB of code", MostHostCode>>20)
	}
	slices.SortFunc(functions, func(x, y function) int { return cmp.Compare(x.begin, y.begin) })
	h := &HostCode{&program{steps: make([]step, 0, total/usualLength)}, file, bias}
	for _, f := range functions {
		if len(h.steps) == 0 || f.begin >= h.steps[len(h.steps)-1].end() { // a linker may fold functions that are the same
			h.decodeFunction(f.begin, memory(f.begin, f.end-f.begin))
		}
		h.entries = append(append(h.entries, f.begin), f.landings...)
	}
	if len(h.steps) == 0 {
		return nil, errors.New("it has no unwinding tables")
	}
	h.findEntries()
	return h, nil
}

func (h *HostCode) findEntries() {
	static, _ := h.file.Symbols() // a stripped file has only dynamic ones
	dynamic, _ := h.file.DynamicSymbols()
	for _, symbol := range append(static, dynamic...) {
		if elf.ST_TYPE(symbol.Info) == elf.STT_FUNC {
			h.entries = append(h.entries, h.bias+symbol.Value)
		}
	}
	for i := range h.steps {
		if flow := h.steps[i].Flow(); flow == x86.Call || flow == x86.IndirectCall {
			h.entries = append(h.entries, h.steps[i].end())
		}
	}
	slices.Sort(h.entries)
	h.entries = slices.DeleteFunc(slices.Compact(h.entries), func(entry uint64) bool {
		_, decoded := h.index(entry)
		return !decoded
	})
}

// Bounds returns where the code begins and ends.
func (h *HostCode) Bounds() (begin, end uint64) {
	return h.steps[0].address, h.steps[len(h.steps)-1].end()
}

// Room returns the most bytes that the copy can take.
func (h *HostCode) Room() uint64 {
	const plainBytes, probedBytes = 32, 224
	begin, end := h.Bounds()
	room := 4*(end-begin) + pageBytes
	for i := range h.steps {
		if room += plainBytes; h.steps[i].HasMemory || h.steps[i].Flow() != x86.Next {
			room += probedBytes
		}
	}
	return pageUp(room)
}

// HostCopy is a copy, and the original's bytes with the jumps that lead to it.
type HostCopy struct {
	Code, Original []byte
	Origins
}

// Copy returns a copy that will be at base. The original holds the bytes within Bounds.
func (h *HostCode) Copy(base uint64, original []byte, host Host, atomics debuginfo.Atomics) (*HostCopy, error) {
	t := newTranslation(h.program, base, host.Summary, host.SlowPath)
	t.returnsHome = true
	t.translate((&hostProbes{t, host, h, atomics}).probe)
	result := &HostCopy{t.code, slices.Clone(original), Origins{t.origins, base, t.here()}}
	return result, t.leadToCopy(result.Original)
}

type hostProbes struct {
	*translation
	Host
	source  *HostCode
	atomics debuginfo.Atomics
}

const inFS = 0x64

func threadLocal(offset int32) x86.Operand {
	return x86.Operand{Base: x86.None, Index: x86.None, Displacement: offset}
}

func (h *hostProbes) probe(i int, keepsFlags bool) {
	s := &h.steps[i]
	if s.Flow() == x86.Return {
		h.probeReturn(s)
		return
	}
	access := s.Access()
	if access.Use == x86.Unused || s.Memory.Base == x86.RIP && h.isConstant(s) {
		return
	}
	if s.IsAtomic() || h.atomics.At(s.address-h.source.bias) != debuginfo.NotAtomic {
		h.put(inFS)
		h.withMemory(rex, 0xc6, 0, threadLocal(h.HasSynced), 1) // movb
	}
	switch h.useOf(i, access) {
	case load, denseLoad:
		h.probeAccess(s, HostReads|uint32(access.Size), keepsFlags)
	case update:
		h.probeAccess(s, HostReads|HostWrites|uint32(access.Size), keepsFlags)
	case store:
		h.probeAccess(s, HostWrites|uint32(access.Size), keepsFlags)
	case sparseLoad: // only its first element is sure to be wanted
		h.probeAccess(s, HostReads|4, keepsFlags)
	default:
	}
}

func (h *hostProbes) isConstant(s *step) bool {
	section := sectionAt(h.source.file, s.end()+uint64(s.Memory.Displacement)-h.source.bias)
	return section != nil && isConstant(section)
}

// Below the red zone a probe keeps the flags, or a word in their place, and RAX. The slow path counts on that.
const probeFrame = redZone + 16

func (h *hostProbes) probeAccess(s *step, description uint32, keepsFlags bool) {
	const shift, left, right, add = 0xc1, 4, 5, 0x03
	if keepsFlags {
		h.saveFlags()
	} else {
		h.moveStack(-redZone - 8)
	}
	h.push(x86.RAX)
	h.withMemory(rexW, opLea, x86.RAX, s.operandBelow(probeFrame))
	h.withRegisters(shift, left, x86.RAX)
	h.put(64 - h.AddressBits)
	h.withRegisters(shift, right, x86.RAX)
	h.put(64 - h.AddressBits + h.UnitBits)
	h.withMemory(rexW, add, x86.RAX, h.word(0))
	h.put(0xf7, 0x00, 1, 1, 0, 0) // test the lowest bit of two bytes at RAX, since an access may reach into the next unit
	h.detour(s, []int{h.relative(0, 0x0f, 0x85)}, func() {
		h.withMemory(rexW, opLoad, x86.RAX, onStack(0))
		h.withMemory(rexW, opLea, x86.RAX, s.operandBelow(probeFrame))
		h.callSlowPath(s, description)
	})
	if h.pop(x86.RAX); keepsFlags {
		h.restoreFlags()
	} else {
		h.moveStack(redZone + 8)
	}
}

// probeReturn lets the marks of a function's variables end with them.
func (h *hostProbes) probeReturn(s *step) {
	const compare = 0x3b
	h.put(inFS)
	h.withMemory(rexW, compare, x86.RSP, threadLocal(h.StackMark))
	h.detour(s, []int{h.relative(0, 0x0f, 0x87)}, func() { // ja
		h.moveStack(-redZone - 8)
		h.push(x86.RAX)
		h.withMemory(rexW, opLea, x86.RAX, onStack(probeFrame))
		h.callSlowPath(s, HostReturns)
		h.pop(x86.RAX)
		h.moveStack(redZone + 8)
	})
}

// callSlowPath passes an address within the instruction, as a return address would be. The slow path pops both words.
func (h *hostProbes) callSlowPath(s *step, description uint32) {
	h.push64(s.address + 1)
	h.push32(description)
	h.call(h.word(1))
}
