package gcn

import "fmt"

// A format is a family of encodings (the MI200 instruction set guide, "Microcode Formats").
type format struct {
	name                 string
	prefix               uint32
	prefixBits           int
	opcodeAt, opcodeBits int
	size                 uint64 // without a literal
}

var (
	sop1  = &format{"SOP1", 0xbe800000, 9, 8, 8, 4}
	sopc  = &format{"SOPC", 0xbf000000, 9, 16, 7, 4}
	sopp  = &format{"SOPP", 0xbf800000, 9, 16, 7, 4}
	vop1  = &format{"VOP1", 0x7e000000, 7, 9, 8, 4}
	vopc  = &format{"VOPC", 0x7c000000, 7, 17, 8, 4}
	smem  = &format{"SMEM", 0xc0000000, 6, 18, 8, 8}
	vop3  = &format{"VOP3", 0xd0000000, 6, 16, 10, 8}
	ds    = &format{"DS", 0xd8000000, 6, 17, 8, 8}
	flat  = &format{"FLAT", 0xdc000000, 6, 18, 7, 8}
	mubuf = &format{"MUBUF", 0xe0000000, 6, 18, 7, 8}
	sopk  = &format{"SOPK", 0xb0000000, 4, 23, 5, 4}
	sop2  = &format{"SOP2", 0x80000000, 2, 23, 7, 4}
	vop2  = &format{"VOP2", 0x00000000, 1, 25, 6, 4}

	// formats is in order of falling prefix length, since a short prefix matches a longer one's words too.
	formats = []*format{sop1, sopc, sopp, vop1, vopc, smem, vop3, ds, flat, mubuf, sopk, sop2, vop2}
)

// firstPacked is the first opcode of VOP3P, which is decoded here as a part of VOP3.
const firstPacked = 896

// An opcode names an operation by its shortest encoding.
type opcode struct {
	format *format
	number int
}

// A trait is a way in which an operation's operands depart from its format's.
type trait int

const (
	scalarResult   trait = 1 << iota
	carries              // it also writes a mask
	accumulates          // its result is its third source
	literalFactor        // a literal is its second source
	literalAddend        // a literal is its third source
	selectsHalves        // it has op_sel, and keeps the other half of a 16-bit result
	packed               // it works on both halves of its operands
	mixesPrecision       // each source may be a float or either half of a register
	highResult           // it writes the high half of a register
	copies               // it only moves a register, which is most of unoptimized code
	takesLiteral         // a literal always follows it
)

// An operation is one entry of the instruction set.
type operation struct {
	name string
	// signature has a letter of kinds for the result and for each source.
	signature string
	run       func(*wave, *instruction)
	traits    trait
}

func (op *operation) with(traits trait) { op.traits |= traits }
func (op *operation) has(t trait) bool  { return op.traits&t != 0 }

var operations = map[opcode]*operation{}

func define(f *format, number int, name, signature string, run func(*wave, *instruction)) *operation {
	code := opcode{f, number}
	if other := operations[code]; other != nil {
		panic(name + " has the opcode of " + other.name)
	}
	operations[code] = &operation{name: name, signature: signature, run: run}
	return operations[code]
}

func doNothing(*wave, *instruction) {}

// An instruction is an operation with its operands. Memory instructions read their own fields.
type instruction struct {
	operation
	address, size uint64
	successors    [2]*instruction // the next one and the latest target of a jump, to save looking them up
	word, extra   uint32          // the two halves of the encoding

	result, carry operand
	sources       [3]operand
	clamp         bool
	scale         uint32       // 1, 2 and 3 multiply the result by 2, 4 and 0.5
	shuffle       *laneShuffle // of the first source
	high          *instruction // the upper half of a packed instruction
	badOperand    bool
}

func bitsOf(word uint32, first, count int) uint32 { return word >> first & (1<<count - 1) }
func isSet(word uint32, bit int) bool             { return word>>bit&1 != 0 }

func decode(word, extra uint32) (*instruction, error) {
	for _, f := range formats {
		if (word^f.prefix)>>(32-f.prefixBits) != 0 {
			continue
		}
		number := int(bitsOf(word, f.opcodeAt, f.opcodeBits))
		op := operations[shortest(opcode{f, number})]
		if op == nil {
			return nil, fmt.Errorf("unknown instruction %08x %08x (%s opcode %d)", word, extra, f.name, number)
		}
		in := &instruction{operation: *op, size: f.size, word: word, extra: extra}
		if !in.decodeOperands(f, number) {
			return nil, fmt.Errorf("unknown modifier in %s (%08x %08x)", op.name, word, extra)
		}
		if in.badOperand {
			return nil, fmt.Errorf("unknown operand in %s (%08x %08x)", op.name, word, extra)
		}
		if in.has(takesLiteral) {
			in.size = 8
		}
		return in, nil
	}
	return nil, fmt.Errorf("unknown instruction format %08x", word)
}

// shortest maps the 64-bit encoding of a vector operation to its 32-bit one.
func shortest(code opcode) opcode {
	switch {
	case code.format != vop3 || code.number >= 448:
		return code
	case code.number >= 320:
		return opcode{vop1, code.number - 320}
	case code.number >= 256:
		return opcode{vop2, code.number - 256}
	}
	return opcode{vopc, code.number}
}

// decodeOperands reports whether the emulator models every modifier that the encoding asks for.
func (in *instruction) decodeOperands(f *format, number int) bool {
	word, extra := in.word, in.extra
	switch f {
	case sop1, sop2, sopc:
		in.setOperands(bitsOf(word, 16, 7), bitsOf(word, 0, 8), bitsOf(word, 8, 8), 0)
	case sopk: // the register is the first source too, and the immediate is the second
		in.setOperands(bitsOf(word, 16, 7), bitsOf(word, 16, 7), codeZero, 0)
		in.sources[1].constant = uint64(uint16(word))
	case mubuf:
		in.sources[0] = in.operand(bitsOf(extra, 24, 8), kinds['u'])
	case vop1, vop2, vopc:
		return in.decodeShortVector(f)
	case vop3:
		in.setOperands(in.vectorResult(bitsOf(word, 0, 8)), bitsOf(extra, 0, 9), bitsOf(extra, 9, 9), bitsOf(extra, 18, 9))
		if number >= firstPacked {
			return in.decodePackedModifiers()
		}
		return in.decodeModifiers()
	}
	return true
}

func (in *instruction) decodeShortVector(f *format) bool {
	result, first, second, third := in.vectorResult(bitsOf(in.word, 17, 8)), bitsOf(in.word, 0, 9), firstVector+bitsOf(in.word, 9, 8), uint32(codeVCC)
	if f == vopc {
		result = codeVCC
	}
	in.carry = in.operand(codeVCC, kinds['m'])
	switch {
	case first == codeSDWA:
		return in.decodeSDWA(result, second)
	case first == codeDPP:
		return in.decodeDPP(result, second)
	case in.has(literalFactor):
		second, third = codeLiteral, second
	case in.has(literalAddend):
		third = codeLiteral
	}
	in.setOperands(result, first, second, third)
	if in.has(copies) {
		in.run = copyRegister
	}
	return true
}

func (in *instruction) vectorResult(field uint32) uint32 {
	if in.has(scalarResult) {
		return field
	}
	return firstVector + field
}

func (in *instruction) setOperands(result, first, second, third uint32) {
	if in.has(accumulates) {
		third = result
	}
	codes := [...]uint32{result, first, second, third}
	operands := [...]*operand{&in.result, &in.sources[0], &in.sources[1], &in.sources[2]}
	for i, letter := range in.signature {
		if letter != '-' {
			*operands[i] = in.operand(codes[i], kinds[letter])
		}
	}
}

func (in *instruction) operand(code uint32, k kind) operand {
	o := operand{kind: k, code: code}
	if o.isConstant() {
		var known bool
		o.constant, known = constantOf(code, in.extra, k)
		in.badOperand = in.badOperand || !known
	}
	if code == codeLiteral {
		in.size = 8
	}
	if k.accumulator {
		o.code += firstAccumulator - firstVector
	}
	return o
}
