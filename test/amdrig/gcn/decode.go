package gcn

import (
	"fmt"

	"github.com/sarchlab/mgpusim/v4/amd/insts"
)

// Operand codes (the MI200 instruction set guide, "Microcode Formats"). Accumulation registers
// have no code of their own, so they follow the vector registers here.
const (
	codeVCC          = 106
	codeEXEC         = 126
	codeZero         = 128
	codeSDWA         = 249
	codeDPP          = 250
	codeLiteral      = 255
	firstVector      = 256
	firstAccumulator = 512
)

// firstPacked is the first opcode of the operations on pairs of 32-bit values.
const firstPacked = 896

// An opcode names an operation by its shortest encoding.
type opcode struct {
	format insts.FormatType
	number insts.Opcode
}

// An operation is one entry of the instruction set.
type operation struct {
	name string
	// widths has a digit for the result and for each source: how many registers it takes.
	widths string
	run    func(*wave, *instruction)
}

var operations = map[opcode]operation{}

func define(format insts.FormatType, number insts.Opcode, name, widths string, run func(*wave, *instruction)) {
	operations[opcode{format, number}] = operation{name, widths, run}
}

// An instruction is an operation with its operands, in the form that mgpusim's ALU reads.
type instruction struct {
	insts.Inst
	operation
	word, extra uint32 // the two halves of the encoding
}

// formats is in order of falling mask length, since a short mask matches a longer one's words too.
var formats = []insts.FormatType{
	insts.SOP1, insts.SOPC, insts.SOPP, insts.VOP1, insts.VOPC, insts.SMEM, insts.VOP3a, insts.DS,
	insts.MUBUF, insts.FLAT, insts.SOPK, insts.SOP2, insts.VOP2,
}

func bitsOf(word uint32, first, count int) uint32 { return word >> first & (1<<count - 1) }

// decode takes formats and opcodes from mgpusim's decoder, but reads the operands itself: mgpusim
// gets many of their widths wrong, and knows neither apertures nor accumulation registers.
func decode(word, extra uint32) (*instruction, error) {
	for _, kind := range formats {
		format := insts.FormatTable[kind]
		if (word^format.Encoding)&format.Mask != 0 {
			continue
		}
		number := insts.Opcode(bitsOf(word, int(format.OpcodeLow), int(format.OpcodeHigh-format.OpcodeLow+1)))
		code := shortest(opcode{kind, number})
		op, known := operations[code]
		if !known {
			return nil, fmt.Errorf("unknown instruction %08x %08x (%s opcode %d)", word, extra, format.FormatName, number)
		}
		in := &instruction{operation: op, word: word, extra: extra}
		in.Format, in.ByteSize = insts.FormatTable[code.format], format.ByteSizeExLiteral
		in.InstType = &insts.InstType{InstName: op.name, Opcode: code.number}
		if !in.decodeOperands(kind) {
			return nil, fmt.Errorf("unknown modifier in %s (%08x %08x)", op.name, word, extra)
		}
		return in, nil
	}
	return nil, fmt.Errorf("unknown instruction format %08x", word)
}

// shortest maps the 64-bit encoding of a vector operation to its 32-bit one.
func shortest(code opcode) opcode {
	switch {
	case code.format != insts.VOP3a || code.number >= 448:
		return code
	case code.number >= 320:
		return opcode{insts.VOP1, code.number - 320}
	case code.number >= 256:
		return opcode{insts.VOP2, code.number - 256}
	}
	return opcode{insts.VOPC, code.number}
}

// decodeOperands reports whether the emulator models everything that the encoding asks for.
// Memory instructions read their own fields.
func (in *instruction) decodeOperands(encoding insts.FormatType) bool {
	word, extra := in.word, in.extra
	switch encoding {
	case insts.SOP1, insts.SOP2, insts.SOPC:
		in.setOperands(bitsOf(word, 16, 7), bitsOf(word, 0, 8), bitsOf(word, 8, 8))
	case insts.SOPK, insts.SOPP:
		in.setOperands(bitsOf(word, 16, 7))
		in.SImm16 = &insts.Operand{Code: codeLiteral, RegCount: 1, LiteralConstant: word & 0xffff}
	case insts.VOP1, insts.VOP2, insts.VOPC:
		source, result := bitsOf(word, 0, 9), in.vectorResult(bitsOf(word, 17, 8))
		if encoding == insts.VOPC {
			result = codeVCC
		}
		in.setOperands(result, source, firstVector+bitsOf(word, 9, 8), codeVCC)
		in.SDst = &insts.Operand{Code: codeVCC, RegCount: 2}
		return source != codeSDWA && source != codeDPP
	case insts.VOP3a:
		in.setOperands(in.vectorResult(bitsOf(word, 0, 8)), bitsOf(extra, 0, 9), bitsOf(extra, 9, 9), bitsOf(extra, 18, 9))
		return in.decodeModifiers()
	}
	return true
}

func (in *instruction) vectorResult(field uint32) uint32 {
	if in.FormatType == insts.VOPC || in.name == "v_readfirstlane_b32" || in.name == "v_readlane_b32" {
		return field
	}
	return firstVector + field
}

func (in *instruction) setOperands(codes ...uint32) {
	operands := []**insts.Operand{&in.Dst, &in.Src0, &in.Src1, &in.Src2}
	for i, width := range in.widths {
		*operands[i] = &insts.Operand{Code: int(codes[i]), RegCount: int(width - '0'), LiteralConstant: in.extra}
		if codes[i] == codeLiteral {
			in.ByteSize = 8
		}
	}
}

func (in *instruction) decodeModifiers() bool {
	clamp, scale, negate := bitsOf(in.word, 15, 1), bitsOf(in.extra, 27, 2), bitsOf(in.extra, 29, 3)
	switch {
	case in.Opcode >= firstPacked:
		in.OpSel, in.OpSelHi = int(bitsOf(in.word, 11, 3)), int(scale|bitsOf(in.word, 14, 1)<<2)
		return clamp|negate|bitsOf(in.word, 8, 3) == 0
	case in.FormatType == insts.VOP2 && in.Opcode >= 25 && in.Opcode <= 30, in.name == "v_mad_u64_u32":
		in.SDst = &insts.Operand{Code: int(bitsOf(in.word, 8, 7)), RegCount: 2}
		return clamp|scale|negate == 0
	case in.FormatType == insts.VOP3a: // mgpusim applies these two to its floating-point operations
		in.Abs, in.Neg = int(bitsOf(in.word, 8, 3)), int(negate)
		return clamp|scale|bitsOf(in.word, 11, 4) == 0
	}
	return clamp|scale|negate|bitsOf(in.word, 8, 7) == 0
}
