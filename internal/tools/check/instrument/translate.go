package instrument

import (
	"encoding/binary"
	"math/bits"

	"ferry/internal/device/image"
	"ferry/internal/device/image/x86"
)

// translation is the new segment: the slow path's address, a table for indirect jumps, the copied
// code, and then the probes' detours.
type translation struct {
	assembler
	*program
	copies  []uint64 // where each step's copy starts
	origins []origin
	links   []link
	detours []detour
}

// link is a branch that ends at an offset of the code, and is bound for an address of the original.
type link struct {
	end    int
	target uint64
}

// detour is where a probe's branches go, to call the slow path and come back.
type detour struct {
	step     int
	use      use
	branches []int
	back     uint64
}

func translate(p *program, base, slowPath uint64) *translation {
	t := &translation{assembler: assembler{base: base}, program: p, copies: make([]uint64, len(p.steps))}
	const usualGrowth = 12
	t.origins = make([]origin, 0, 2*len(p.steps))
	t.code = binary.LittleEndian.AppendUint64(make([]byte, 0, usualGrowth*t.span()), slowPath)
	t.put(make([]byte, 4*t.span())...)
	idle := p.idleFlags()
	for i := range p.steps {
		s := &p.steps[i]
		t.copies[i] = t.here()
		t.origins = append(t.origins, origin{t.here(), s.address})
		t.probe(i, !idle[i])
		t.relocate(s)
		if !p.fallsThrough(i) {
			t.branch(s.end(), opJump)
		}
	}
	for i := range t.detours {
		t.writeDetour(&t.detours[i])
	}
	for _, l := range t.links {
		t.aim(l.end, t.copyOf(l.target))
	}
	first, table := p.steps[0].address, t.code[t.table()-base:]
	for offset := range t.span() {
		binary.LittleEndian.PutUint32(table[4*offset:], uint32(offset))
	}
	for i := range p.steps {
		binary.LittleEndian.PutUint32(table[4*(p.steps[i].address-first):], uint32(t.copies[i]-first))
	}
	return t
}

// The table has a word for each byte of the original's span: where its copy is, from the span's start.
func (t *translation) table() uint64 { return t.base + 8 }
func (t *translation) span() uint64  { return t.steps[len(t.steps)-1].end() - t.steps[0].address }

func (t *translation) copyOf(address uint64) uint64 {
	if i, decoded := t.index(address); decoded {
		return t.copies[i]
	}
	return address
}

func (t *translation) branch(target uint64, opcode ...byte) {
	t.links = append(t.links, link{t.relative(0, opcode...), target})
}

// relocate writes an instruction so that it does at its new place what it did at the old one.
func (t *translation) relocate(s *step) {
	switch s.Flow() {
	case x86.Jump:
		t.branch(s.destination(), opJump)
	case x86.Call:
		t.branch(s.destination(), opCall)
	case x86.Branch:
		t.branch(s.destination(), 0x0f, 0x80|s.Condition())
	case x86.CountBranch:
		t.put(s.bytes[:s.Length-1]...)
		t.put(2, 0xeb, jumpBytes) // to the long jump, or over it
		t.branch(s.destination(), opJump)
	case x86.JumpToRegister:
		t.redirect(s.Target())
		t.put(s.bytes...)
	default:
		moved := int32(t.here() - s.address)
		t.put(s.bytes...)
		if s.HasMemory && s.Memory.Base == x86.RIP {
			binary.LittleEndian.PutUint32(t.code[len(t.code)-s.Length+s.DisplacementAt:], uint32(s.Memory.Displacement-moved))
			at := t.here() - uint64(s.Length-s.DisplacementAt)
			t.operands = append(t.operands, image.Operand{At: at, End: t.here(), Target: s.end() + uint64(s.Memory.Displacement)})
		}
	}
}

// redirect turns an address of the original into its copy's, as a switch statement's jump needs.
func (t *translation) redirect(target x86.Register) {
	const add, subtract, compare, widen = 0x01, 0x29, 7, 0x63
	spare := x86.RAX
	if target == spare {
		spare = x86.RCX
	}
	start := at(t.steps[0].address)
	t.saveFlags()
	t.put(0x50 + byte(spare)) // push
	t.withMemory(rexW, opLea, spare, start)
	t.withRegisters(subtract, spare, target)
	t.withRegisters(0x81, compare, target)
	t.put32(uint32(t.span()))
	outside := t.relative(0, 0x0f, 0x83) // jae
	t.withMemory(rexW, opLea, spare, at(t.table()))
	t.withMemory(rexW, widen, target, x86.Operand{Base: spare, Index: target, Scale: 2})
	t.withMemory(rexW, opLea, spare, start)
	t.aim(outside, t.here())
	t.withRegisters(add, spare, target)
	t.put(0x58 + byte(spare)) // pop
	t.restoreFlags()
}

// operand returns a step's memory operand as withMemory takes it.
func (s *step) operand() x86.Operand {
	if s.Memory.Base == x86.RIP {
		return at(s.end() + uint64(s.Memory.Displacement))
	}
	return s.Memory
}

func (t *translation) probe(i int, keepsFlags bool) {
	s := &t.steps[i]
	access := s.Access()
	if access.Use == x86.Unused || s.Memory.Base == x86.RSP {
		return
	}
	if keepsFlags {
		t.saveFlags()
	}
	d := detour{step: i, use: t.useOf(i, access)}
	for m, left := s.operand(), access.Size; left > 0; {
		size := min(1<<(bits.Len(uint(left))-1), 8)
		t.compareShadow(m, size)
		d.branches = append(d.branches, t.relative(0, 0x0f, 0x85)) // jne
		m.Displacement, left = m.Displacement+int32(size), left-size
	}
	d.back = t.here()
	t.detours = append(t.detours, d)
	if keepsFlags {
		t.restoreFlags()
	}
}

func (t *translation) writeDetour(d *detour) {
	const rdi, callIndirect = 7, 2
	s := &t.steps[d.step]
	t.origins = append(t.origins, origin{t.here(), s.address})
	for _, end := range d.branches {
		t.aim(end, t.here())
	}
	t.moveStack(-redZone)
	t.put(0x50 + rdi) // push
	t.withMemory(rexW, opLea, rdi, s.operand())
	t.put(0x68) // push a constant, which the slow path pops
	t.put32(uint32(d.use)<<8 | uint32(s.Access().Size))
	t.withMemory(rex, 0xff, callIndirect, at(t.base))
	t.put(0x58 + rdi) // pop
	t.moveStack(redZone)
	t.relative(d.back, opJump)
}
