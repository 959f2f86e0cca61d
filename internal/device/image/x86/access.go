package x86

// Use is what an instruction does to its memory operand.
type Use uint8

// The uses of memory.
const (
	Unused Use = iota // or used in a way that cannot be told from the instruction alone
	Load
	Store
	Update
	MayStore // under a mask
)

// Access is a use of memory. Where the size is not known, it is the least that it can be.
type Access struct {
	Use  Use
	Size int
}

// Access returns what the instruction does at Memory.
func (in *Instruction) Access() Access {
	if !in.HasMemory || in.foreign || in.inexact {
		return Access{}
	}
	access, _ := in.access()
	switch {
	case in.masked && access.Use == Store:
		access.Use = MayStore
	case in.masked:
		access.Use = Unused
	}
	return access
}

func (in *Instruction) access() (access Access, exact bool) {
	switch in.table {
	case 0:
		access = in.oneByteAccess()
	case 1:
		access = in.access0F()
	case 2:
		access = in.access0F38()
	case 3:
		access = in.access0F3A()
	}
	if in.broadcast && access.Use == Load {
		access.Size = in.wordBytes()
	}
	if access.Size == 0 {
		return Access{access.Use, 1}, false
	}
	return access, true
}

// set is some opcodes of one table.
type set [256]bool

// opcodes returns a set from pairs of first and last.
func opcodes(bounds ...byte) (s set) {
	for i := 0; i < len(bounds); i += 2 {
		for opcode := int(bounds[i]); opcode <= int(bounds[i+1]); opcode++ {
			s[opcode] = true
		}
	}
	return s
}

func either[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

func (in *Instruction) oneByteAccess() Access {
	const compare = 7
	size := in.sizeByLowBit()
	switch op := in.opcode; {
	case op < 0x40:
		return Access{either(op&2 != 0 || op>>3 == compare, Load, Update), size}
	case op >= 0xd8 && op <= 0xdf:
		return x87[op-0xd8][in.reg]
	}
	switch in.opcode {
	case 0x63:
		return Access{Load, 4}
	case 0x69, 0x6b, 0x84, 0x85, 0x8a, 0x8b:
		return Access{Load, size}
	case 0x80, 0x81, 0x83:
		return Access{either(in.reg == compare, Load, Update), size}
	case 0x86, 0x87, 0xc0, 0xc1, 0xd0, 0xd1, 0xd2, 0xd3:
		return Access{Update, size}
	case 0x88, 0x89, 0xc6, 0xc7:
		return Access{Store, size}
	case 0xf6, 0xf7:
		return Access{either(in.reg == 2 || in.reg == 3, Update, Load), size}
	case 0xfe, 0xff:
		return either(in.reg < 2, Access{Update, size}, Access{Load, either(in.narrow && !in.wide, 2, 8)})
	}
	return Access{}
}

func loads(size int) (row [8]Access) {
	for i := range row {
		row[i] = Access{Load, size}
	}
	return row
}

var x87 = [8][8]Access{
	loads(4), {0: {Load, 4}, 2: {Store, 4}, {Store, 4}, 5: {Load, 2}, 7: {Store, 2}},
	loads(4), {{Load, 4}, {Store, 4}, {Store, 4}, {Store, 4}, 5: {Load, 10}, 7: {Store, 10}},
	loads(8), {{Load, 8}, {Store, 8}, {Store, 8}, {Store, 8}},
	loads(2), {{Load, 2}, {Store, 2}, {Store, 2}, {Store, 2}, 5: {Load, 8}, 7: {Store, 8}},
}

var packedIntegers = opcodes(0x60, 0x6d, 0x6f, 0x76, 0x7c, 0x7d, 0xd0, 0xfe)

func (in *Instruction) access0F() Access {
	vector := in.vectorBytes
	floats := [...]int{plain: vector, with66: vector, withF3: 4, withF2: 8}[in.selector]
	isMMX := in.selector == plain
	switch op := in.opcode; op {
	case 0x10, 0x14, 0x15, 0x28, 0x51, 0x52, 0x53, 0x54, 0x55, 0x56, 0x57, 0x58, 0x59, 0x5c, 0x5d, 0x5e, 0x5f, 0xc2, 0xc6:
		return Access{Load, floats}
	case 0x11, 0x29, 0x2b:
		return Access{Store, floats}
	case 0x12, 0x16:
		return Access{Load, either(in.selector == withF3 || vector > 16, vector, 8)}
	case 0x13, 0x17, 0xd6:
		return Access{Store, 8}
	case 0x2a:
		return Access{Load, either(in.selector >= withF3, in.wordBytes(), 8)}
	case 0x2c, 0x2d:
		return Access{Load, either(isMMX, 8, floats)}
	case 0x2e, 0x2f:
		return Access{Load, either(isMMX, 4, 8)}
	case 0x5a:
		return Access{Load, either(isMMX, vector/2, floats)}
	case 0x5b:
		return Access{Load, vector}
	case 0x6e:
		return Access{Load, in.wordBytes()}
	case 0x78, 0x79, 0x7a, 0x7b:
		return Access{Use: Load}
	case 0x7e:
		return either(in.selector == withF3, Access{Load, 8}, Access{Store, in.wordBytes()})
	case 0x7f, 0xe7:
		return Access{Store, either(isMMX, 8, vector)}
	case 0xc4:
		return Access{Load, 2}
	case 0xd1, 0xd2, 0xd3, 0xe1, 0xe2, 0xf1, 0xf2, 0xf3:
		return Access{Load, either(isMMX, 8, 16)}
	case 0xe6:
		return Access{Load, either(in.selector == withF3 && (in.encoding != evex || !in.wide), vector/2, vector)}
	}
	if packedIntegers[in.opcode] {
		return Access{Load, either(isMMX, 0, vector)}
	}
	if in.encoding != legacy { // moves of mask registers
		return Access{Use: either(in.opcode == 0x90, Load, either(in.opcode == 0x91, Store, Unused))}
	}
	return in.generalAccess0F()
}

func (in *Instruction) generalAccess0F() Access {
	switch op := in.opcode; {
	case op>>4 == 4, op == 0xaf, op == 0xb8, op == 0xbc, op == 0xbd:
		return Access{Load, in.operandBytes()}
	case op>>4 == 9:
		return Access{Store, 1}
	case op == 0xb6, op == 0xb7, op == 0xbe, op == 0xbf:
		return Access{Load, 1 + int(op&1)}
	case op == 0xb0, op == 0xb1, op == 0xc0, op == 0xc1:
		return Access{Update, in.sizeByLowBit()}
	case op == 0xa4, op == 0xa5, op == 0xac, op == 0xad, op == 0xba:
		return Access{either(op == 0xba && in.reg == 4, Load, Update), in.operandBytes()}
	case op == 0xc3:
		return Access{Store, in.wordBytes()}
	case op == 0xc7 && in.reg == 1:
		return Access{Update, 2 * in.wordBytes()}
	}
	return Access{}
}

var (
	wholeVectors0F38 = opcodes(0x00, 0x12, 0x14, 0x17, 0x1c, 0x1f, 0x26, 0x2b, 0x36, 0x42, 0x44, 0x47, 0x64, 0x66,
		0x75, 0x77, 0x7d, 0x7f, 0x8d, 0x8d, 0xdb, 0xdf)
	resizing = opcodes(0x10, 0x15, 0x20, 0x25, 0x30, 0x35)
	fused    = opcodes(0x96, 0x9f, 0xa6, 0xaf, 0xb6, 0xbf)
)

func (in *Instruction) access0F38() Access {
	vector, op := in.vectorBytes, in.opcode
	switch {
	case resizing[op] && (in.selector == withF3 || op >= 0x20 || op == 0x13):
		return Access{either(in.selector == withF3, Store, Load), vector / [...]int{2, 4, 8, 2, 4, 2}[op&0xf]}
	case wholeVectors0F38[op]:
		return Access{Load, either(in.selector == plain, 8, vector)}
	case fused[op]:
		return Access{Load, either(op&0xf > 8 && op&1 == 1, in.wordBytes(), vector)}
	}
	switch op {
	case 0x18, 0x58, 0x19, 0x59, 0x1a, 0x5a, 0x1b, 0x5b:
		return Access{Load, 4 << (op & 3)}
	case 0x78, 0x79:
		return Access{Load, 1 << (op & 1)}
	case 0x2e, 0x2f, 0x8e:
		return Access{MayStore, vector}
	case 0xf0, 0xf1:
		return either(in.selector == withF2, Access{Load, in.sizeByLowBit()}, Access{either(op == 0xf0, Load, Store), in.operandBytes()})
	case 0xf2, 0xf3, 0xf5, 0xf6, 0xf7:
		return Access{Load, in.wordBytes()}
	}
	return Access{} // gathers, scatters and masked loads among them
}

var wholeVectors0F3A = opcodes(0x00, 0x06, 0x08, 0x09, 0x0c, 0x0f, 0x1e, 0x1f, 0x23, 0x23, 0x25, 0x26, 0x3e, 0x44,
	0x46, 0x46, 0x4a, 0x4c, 0x50, 0x50, 0x54, 0x54, 0x56, 0x56, 0x60, 0x63, 0x66, 0x66)

func (in *Instruction) access0F3A() Access {
	switch op := in.opcode; op {
	case 0x0a, 0x0b:
		return Access{Load, either(in.selector == plain, 2, 4<<(op&1))}
	case 0x14, 0x15:
		return Access{Store, 1 << (op & 1)}
	case 0x16, 0x17:
		return Access{Store, either(op == 0x16, in.wordBytes(), 4)}
	case 0x18, 0x19, 0x1a, 0x1b, 0x38, 0x39, 0x3a, 0x3b:
		return Access{either(op&1 == 0, Load, Store), 16 << (op >> 1 & 1)}
	case 0x1d:
		return Access{Store, in.vectorBytes / 2}
	case 0x20, 0x21:
		return Access{Load, either(op == 0x20, 1, 4)}
	case 0x22, 0xf0:
		return Access{Load, in.wordBytes()}
	}
	if wholeVectors0F3A[in.opcode] && in.selector == with66 {
		return Access{Load, in.vectorBytes}
	}
	return Access{}
}
