package x86

// Flow is where an instruction sends control.
type Flow uint8

// The flows. Immediate is the distance of Jump, Branch, CountBranch and Call, from the instruction's end.
const (
	Next        Flow = iota
	Jump             // jmp
	Branch           // on Condition
	CountBranch      // loop and jrcxz, which have only a short form
	Call
	JumpToRegister // to Target
	JumpToMemory
	IndirectCall
	Return
)

// Flow returns where the instruction sends control.
func (in *Instruction) Flow() Flow {
	switch op := in.opcode; {
	case in.table == 0 && op>>4 == 7, in.table == 1 && op>>4 == 8:
		return Branch
	case in.table != 0:
	case op == 0xe9, op == 0xeb:
		return Jump
	case op >= 0xe0 && op <= 0xe3:
		return CountBranch
	case op == 0xe8:
		return Call
	case op == 0xc2, op == 0xc3:
		return Return
	case op == 0xff && in.reg == 2:
		return IndirectCall
	case op == 0xff && in.reg == 4:
		return either(in.HasMemory, JumpToMemory, JumpToRegister)
	}
	return Next
}

// Condition returns a Branch's condition code.
func (in *Instruction) Condition() byte { return in.opcode & 0xf }

// Target returns the register of a JumpToRegister, or of an IndirectCall that has no memory operand.
func (in *Instruction) Target() Register { return in.rm }

// TakesAddress reports whether the instruction is lea.
func (in *Instruction) TakesAddress() bool { return in.is(0, 0x8d) }

// IsAtomic reports whether the instruction changes memory in one indivisible step.
func (in *Instruction) IsAtomic() bool { return in.locked || in.Swaps() }

// Swaps reports whether the instruction is an xchg with memory.
func (in *Instruction) Swaps() bool { return in.HasMemory && (in.is(0, 0x86) || in.is(0, 0x87)) }

// ComparesAndSwaps reports whether the instruction is cmpxchg.
func (in *Instruction) ComparesAndSwaps() bool {
	return in.is(1, 0xb0) || in.is(1, 0xb1) || in.is(1, 0xc7)
}

// FetchesAndAdds reports whether the instruction is xadd.
func (in *Instruction) FetchesAndAdds() bool { return in.is(1, 0xc0) || in.is(1, 0xc1) }

// IsPlainAddress reports whether Memory is all there is to the address: it has 64 bits, and no segment.
func (in *Instruction) IsPlainAddress() bool { return in.HasMemory && !in.foreign }

var (
	flagReaders = [4]set{
		opcodes(0x10, 0x15, 0x18, 0x1d, 0x70, 0x7f, 0x9c, 0x9c, 0x9f, 0x9f, 0xda, 0xdb, 0xe0, 0xe1, 0xf5, 0xf5),
		opcodes(0x40, 0x4f, 0x80, 0x9f), opcodes(0xf6, 0xf6),
	}
	flagWriters = [4]set{
		opcodes(0x00, 0x3d, 0x69, 0x69, 0x6b, 0x6b, 0x80, 0x85, 0xa8, 0xa9, 0xc1, 0xc1, 0xd1, 0xd1),
		opcodes(0x2e, 0x2f, 0xaf, 0xb1, 0xc0, 0xc1), opcodes(0x17, 0x17),
	}
	shifts = opcodes(0xc0, 0xc1, 0xd0, 0xd3)
)

// ReadsFlags reports whether the instruction may depend on the arithmetic flags.
func (in *Instruction) ReadsFlags() bool {
	if in.table == 0 && (in.opcode&0xfc == 0x80 || shifts[in.opcode]) {
		return in.reg == 2 || in.reg == 3 // the forms that go through the carry
	}
	return in.table < 4 && flagReaders[in.table][in.opcode]
}

// EndsFlags reports whether compiled code expects none of the earlier flags after the instruction.
// Compilers treat the flags as one register, so inc and dec count although they keep the carry.
func (in *Instruction) EndsFlags() bool {
	switch {
	case in.is(0, 0xff), in.is(0, 0xfe):
		return in.reg <= 2
	case in.is(0, 0xf7), in.is(0, 0xf6):
		return in.reg != 2
	}
	return in.table < 4 && flagWriters[in.table][in.opcode] || in.Flow() == Call || in.Flow() == Return
}

var (
	shuffles = [4]set{
		1: opcodes(0x12, 0x17, 0x60, 0x6d, 0x70, 0x70, 0x74, 0x76, 0xc2, 0xc2, 0xc5, 0xc6),
		2: opcodes(0x00, 0x00, 0x0c, 0x0d, 0x10, 0x16, 0x29, 0x29, 0x2b, 0x2b, 0x36, 0x37, 0x75, 0x77, 0x7d, 0x7f, 0x8d, 0x8d),
		3: opcodes(0x00, 0x06, 0x0c, 0x0f, 0x14, 0x1b, 0x21, 0x21, 0x23, 0x23, 0x38, 0x3b, 0x43, 0x43, 0x46, 0x46, 0x4a, 0x4c),
	}
	sums = [4]set{1: opcodes(0x58, 0x59, 0x5c, 0x5f, 0xd4, 0xd4, 0xfa, 0xfb, 0xfe, 0xfe), 2: opcodes(0x40, 0x40, 0x96, 0xbf)}
)

// Shuffles reports whether the instruction picks among the elements of vectors, or makes a mask to pick by.
func (in *Instruction) Shuffles() bool { return in.table < 4 && shuffles[in.table][in.opcode] }

// Computes reports whether the instruction does arithmetic in vector registers.
func (in *Instruction) Computes() bool { return in.table < 4 && sums[in.table][in.opcode] }

// SetsBits reports whether the instruction is an "and" or an "or" with a constant.
func (in *Instruction) SetsBits() bool {
	const or, and = 1, 4
	switch op := in.opcode; {
	case in.table != 0:
		return false
	case op&0xfc == 0x80:
		return in.reg == or || in.reg == and
	default:
		return op&6 == 4 && (op>>3 == or || op>>3 == and)
	}
}
