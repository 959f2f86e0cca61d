package instrument

import (
	"encoding/binary"
	"slices"

	"ferry/internal/device/image"
	"ferry/internal/device/image/x86"
)

// translation is the new segment: some words for its probes, a table for indirect jumps, the copied
// code, and then the probes' detours.
type translation struct {
	assembler
	*program
	copies  []uint64 // where each step's copy starts
	origins []origin
	links   []link
	words   uint64
	later   []func() // each writes a detour
	// returnsHome makes each call return to the original code, so that the stack can be unwound as before.
	returnsHome bool
}

// link is a branch that ends at an offset of the code, and is bound for an address of the original.
type link struct {
	end    int
	target uint64
}

func newTranslation(p *program, base uint64, words ...uint64) *translation {
	t := &translation{assembler: assembler{base: base}, program: p, copies: make([]uint64, len(p.steps)), words: uint64(len(words))}
	const usualGrowth = 24
	t.origins, t.code = make([]origin, 0, 2*len(p.steps)), make([]byte, 0, usualGrowth*t.span())
	for _, word := range words {
		t.put64(word)
	}
	t.put(make([]byte, 4*t.span())...)
	return t
}

func (t *translation) word(number int) x86.Operand { return at(t.base + 8*uint64(number)) }

// detour has write put code after all the rest, which the branches that end at some offsets lead to, and which leads back to here.
func (t *translation) detour(s *step, branches []int, write func()) {
	back := t.here()
	t.later = append(t.later, func() {
		t.origins = append(t.origins, origin{t.here(), s.address})
		for _, end := range branches {
			t.aim(end, t.here())
		}
		write()
		t.relative(back, opJump)
	})
}

// translate copies each step, after what probe writes for it.
func (t *translation) translate(probe func(i int, keepsFlags bool)) {
	p, base, idle := t.program, t.base, t.idleFlags()
	for i := range p.steps {
		s := &p.steps[i]
		t.copies[i] = t.here()
		t.origins = append(t.origins, origin{t.here(), s.address})
		probe(i, !idle[i])
		t.relocate(s)
		if !p.fallsThrough(i) {
			t.branch(s.end(), opJump)
		}
	}
	for _, write := range t.later {
		write()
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
}

// The table has a word for each byte of the original's span: where its copy is, from the span's start.
func (t *translation) table() uint64 { return t.base + 8*t.words }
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
	flow := s.Flow()
	if t.returnsHome && (flow == x86.Call || flow == x86.IndirectCall) {
		t.callFromHome(s)
		return
	}
	if t.returnsHome && flow == x86.JumpToMemory && s.IsPlainAddress() && s.Memory.Base != x86.RIP {
		t.jumpThroughTable(s)
		return
	}
	switch flow {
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
	t.push(spare)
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
	t.pop(spare)
	t.restoreFlags()
}

// operand returns a step's memory operand as withMemory takes it.
func (s *step) operand() x86.Operand {
	if s.Memory.Base == x86.RIP {
		return at(s.end() + uint64(s.Memory.Displacement))
	}
	return s.Memory
}

// operandBelow is operand for code that has moved the stack's pointer down.
func (s *step) operandBelow(bytes int32) x86.Operand {
	m := s.operand()
	if m.Base == x86.RSP {
		m.Displacement += bytes
	}
	return m
}

func onStack(offset int32) x86.Operand {
	return x86.Operand{Base: x86.RSP, Index: x86.None, Displacement: offset}
}

func (t *translation) callFromHome(s *step) {
	const jumpIndirect = 4
	t.push64(s.end())
	switch {
	case s.Flow() == x86.Call:
		t.branch(s.destination(), opJump)
	case !s.HasMemory:
		t.withRegisters(0xff, jumpIndirect, s.Target())
	default:
		t.put(s.bytes[:slices.IndexFunc(s.bytes, func(b byte) bool { return b == 0xff || b&0xf0 == rex })]...) // its prefixes
		t.withMemory(rex, 0xff, jumpIndirect, s.operandBelow(8))
	}
}

// jumpThroughTable is redirect for a target in memory. No register is free, so the target waits on the stack.
func (t *translation) jumpThroughTable(s *step) {
	t.moveStack(-redZone - 8)
	t.push(x86.RAX)
	t.withMemory(rexW, opLoad, x86.RAX, s.operandBelow(redZone+16))
	t.redirect(x86.RAX)
	t.withMemory(rexW, opStore, x86.RAX, onStack(8))
	t.pop(x86.RAX)
	t.put(0xc2, redZone, 0) // ret, and give the red zone back
}
