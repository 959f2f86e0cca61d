package instrument

import (
	"encoding/binary"

	"ferry/internal/device/image"
	"ferry/internal/device/image/x86"
)

const (
	opJump    = 0xe9
	opCall    = 0xe8
	opLea     = 0x8d
	opLoad    = 0x8b
	opStore   = 0x89
	jumpBytes = 5

	rex  = 0x40
	rexW = 0x48

	// redZone is the part of the stack below its pointer that a function may be using.
	redZone = 128
)

// assembler writes code that will be at base.
type assembler struct {
	base     uint64
	code     []byte
	operands []image.Operand
}

func (a *assembler) here() uint64      { return a.base + uint64(len(a.code)) }
func (a *assembler) put(bytes ...byte) { a.code = append(a.code, bytes...) }
func (a *assembler) put32(word uint32) { a.code = binary.LittleEndian.AppendUint32(a.code, word) }
func (a *assembler) put64(word uint64) { a.code = binary.LittleEndian.AppendUint64(a.code, word) }

// push and pop take one of the first eight registers.
func (a *assembler) push(r x86.Register) { a.put(0x50 + byte(r)) }
func (a *assembler) pop(r x86.Register)  { a.put(0x58 + byte(r)) }

// push32 pushes a constant that is extended by its sign.
func (a *assembler) push32(word uint32) {
	a.put(0x68)
	a.put32(word)
}

func (a *assembler) push64(word uint64) {
	a.push32(uint32(word))
	a.put(0xc7, 0x44, 0x24, 4) // movl to 4(%rsp)
	a.put32(uint32(word >> 32))
}

func (a *assembler) call(slot x86.Operand) {
	const callIndirect = 2
	a.withMemory(rex, 0xff, callIndirect, slot)
}

// relative writes an instruction that ends with the distance to target, and returns its end for aim.
func (a *assembler) relative(target uint64, opcode ...byte) (end int) {
	a.put(opcode...)
	a.put32(0)
	a.aim(len(a.code), target)
	return len(a.code)
}

func (a *assembler) aim(end int, target uint64) {
	binary.LittleEndian.PutUint32(a.code[end-4:], uint32(target-a.base-uint64(end)))
}

// withMemory writes a one-byte opcode with a memory operand, always in the longest form: the worker
// steps over a probe that faults, and so must know its length. For a base of RIP, the displacement
// is the address itself.
func (a *assembler) withMemory(prefix, opcode byte, reg x86.Register, m x86.Operand, immediate ...byte) {
	high := func(r x86.Register) byte { return byte(max(r, 0) >> 3) }
	a.put(prefix|high(reg)<<2|high(m.Index)<<1|high(m.Base), opcode)
	middle, index := byte(reg&7)<<3, byte(x86.RSP)<<3
	if m.Index != x86.None {
		index = m.Scale<<6 | byte(m.Index&7)<<3
	}
	switch m.Base {
	case x86.RIP:
		a.put(middle | 0x05)
		end := a.here() + 4 + uint64(len(immediate))
		a.operands = append(a.operands, image.Operand{At: a.here(), End: end, Target: uint64(m.Displacement)})
		m.Displacement -= int32(end)
	case x86.None:
		a.put(middle|0x04, index|0x05)
	default:
		a.put(middle|0x84, index|byte(m.Base&7))
	}
	a.put32(uint32(m.Displacement))
	a.put(immediate...)
}

func at(address uint64) x86.Operand {
	return x86.Operand{Base: x86.RIP, Index: x86.None, Displacement: int32(address)}
}

// withRegisters writes a 64-bit instruction whose ModRM names two registers.
func (a *assembler) withRegisters(opcode byte, reg, rm x86.Register) {
	a.put(rexW|byte(reg>>3)<<2|byte(rm>>3), opcode, 0xc0|byte(reg&7)<<3|byte(rm&7))
}

func (a *assembler) moveStack(by int32) {
	a.withMemory(rexW, opLea, x86.RSP, onStack(by))
}

func (a *assembler) saveFlags() {
	a.moveStack(-redZone)
	a.put(0x9c) // pushf
}

func (a *assembler) restoreFlags() {
	a.put(0x9d) // popf
	a.moveStack(redZone)
}

// compareShadow sets the zero flag if the shadow of 1, 2, 4 or 8 bytes is all ones.
func (a *assembler) compareShadow(m x86.Operand, size int) {
	const inGS, compare = 0x65, 7
	prefix, opcode := byte(rex), byte(0x83)
	a.put(inGS)
	switch size {
	case 1:
		opcode = 0x80
	case 2:
		a.put(0x66)
	case 8:
		prefix = rexW
	}
	a.withMemory(prefix, opcode, compare, m, 0xff)
}
