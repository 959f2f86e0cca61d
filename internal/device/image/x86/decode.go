// Package x86 decodes x86-64 instructions as far as Ferry needs: their length, what they do to
// memory and the flags, and where they go next. The facts are those of Intel's manual, volume 2.
package x86

import (
	"encoding/binary"
	"errors"
	"strings"
)

// ErrUnknown is what Decode returns for bytes that are no instruction of 64-bit user code.
var ErrUnknown = errors.New("unknown instruction")

// Register numbers a general register as the encoding does.
type Register int8

// The registers that have a meaning here.
const (
	None Register = -1
	RIP  Register = -2
	RAX  Register = 0
	RCX  Register = 1
	RSP  Register = 4
	RBP  Register = 5
	RSI  Register = 6
	RDI  Register = 7
)

// Operand is an address: Base + Index<<Scale + Displacement.
type Operand struct {
	Base, Index  Register
	Scale        uint8
	Displacement int32
}

// Instruction is one decoded instruction.
type Instruction struct {
	Length int
	// Memory is set if HasMemory. DisplacementAt is then the offset of its displacement's bytes.
	HasMemory      bool
	Memory         Operand
	DisplacementAt int
	Immediate      int64 // the last one, or a branch's distance

	table, opcode byte // the table is 0 for one-byte opcodes, 1 for 0F, 2 for 0F 38 and 3 for 0F 3A
	reg           byte // the middle field of ModRM
	rm            Register
	selector      selector
	encoding      encoding
	vectorBytes   int
	wide          bool // REX.W or its kin
	narrow        bool // an operand size prefix
	foreign       bool // an address in another segment, or of 32 bits
	locked        bool
	masked        bool
	broadcast     bool
	compressed    bool // the displacement counts operands, not bytes
	inexact       bool // and their size is not known
}

// selector is the prefix that chooses among a vector opcode's forms, numbered as in VEX.
type selector uint8

const (
	plain selector = iota
	with66
	withF3
	withF2
)

type encoding uint8

const (
	legacy encoding = iota
	vex
	evex
)

// What follows each opcode: m is ModRM, b, w and z are immediates of 1, 2, and 2 or 4 bytes, B and Z
// are ModRM and then b or z, and ? is no instruction. A capital that is not among those is special.
var forms = [2]string{strings.Join([]string{
	"mmmmbz??mmmmbz??", "mmmmbz??mmmmbz??", "mmmmbz??mmmmbz??", "mmmmbz??mmmmbz??",
	"????????????????", "................", "???m????zZbB....", "bbbbbbbbbbbbbbbb",
	"BZ?Bmmmmmmmmmmmm", "..........?.....", "AAAA....bz......", "bbbbbbbbVVVVVVVV",
	"BBw.??BZE.w..b?.", "mmmm???.mmmmmmmm", "bbbbbbbbRR?b....", "?.??..TT......mm",
}, ""), strings.Join([]string{
	"mmmm?.....?.?m??", "mmmmmmmmmmmmmmmm", "mmmm????mmmmmmmm", "......?.????????",
	"mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm", "BBBBmmm.mmmmmmmm",
	"RRRRRRRRRRRRRRRR", "mmmmmmmmmmmmmmmm", "...mBm??...mBmmm", "mmmmmmmmmmBmmmmm",
	"mmBmBBBm........", "mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm",
}, "")}

const longest = 15

// reader pads the code with zeros, so that only the final length needs checking.
type reader struct {
	bytes [3 * longest]byte
	at    int
}

func (r *reader) next() byte {
	r.at++
	return r.bytes[r.at-1]
}

func (r *reader) signed(size int) int64 {
	if size == 0 {
		return 0
	}
	shift := 64 - 8*size
	value := int64(binary.LittleEndian.Uint64(r.bytes[r.at:])) << shift >> shift
	r.at += size
	return value
}

// Decode reads the instruction at the start of code.
func Decode(code []byte) (Instruction, error) {
	var r reader
	available := copy(r.bytes[:longest], code)
	in := Instruction{vectorBytes: 16, rm: None}
	rex := in.readOpcode(&r, in.readPrefixes(&r))
	form := byte('?')
	switch in.table {
	case 0, 1:
		form = forms[in.table][in.opcode]
	case 2, 5, 6:
		form = 'm'
	case 3:
		form = 'B'
	}
	if strings.IndexByte("mBZT", form) >= 0 {
		in.readModRM(&r, rex)
	}
	in.Immediate = r.signed(in.immediateBytes(form))
	isXOP := in.is(0, 0x8f) && in.reg != 0
	if in.Length = r.at; form == '?' || isXOP || in.Length > available {
		return Instruction{}, ErrUnknown
	}
	if in.compressed && in.Memory.Displacement != 0 {
		access, exact := in.access()
		in.Memory.Displacement *= int32(access.Size)
		in.inexact = !exact
	}
	return in, nil
}

const (
	rexB = 1 << iota
	rexX
	_
	rexW
)

func (in *Instruction) readPrefixes(r *reader) (rex byte) {
	for ; ; r.at++ {
		switch b := r.bytes[r.at]; {
		case b&0xf0 == 0x40:
			rex = b
			continue
		case b == 0x66:
			in.narrow, in.selector = true, max(in.selector, with66)
		case b == 0xf3:
			in.selector = withF3
		case b == 0xf2:
			in.selector = withF2
		case b == 0x64 || b == 0x65 || b == 0x67:
			in.foreign = true
		case b == 0xf0:
			in.locked = true
		case b&0xe7 != 0x26: // no idle segment
			return rex
		}
		rex = 0
	}
}

func (in *Instruction) readOpcode(r *reader, rex byte) byte {
	in.wide = rex&rexW != 0
	switch in.opcode = r.next(); in.opcode {
	case 0x0f:
		if in.table, in.opcode = 1, r.next(); in.opcode == 0x38 || in.opcode == 0x3a {
			in.table, in.opcode = 2+in.opcode>>1&1, r.next()
		}
		return rex
	case 0xc5:
		last := r.next()
		in.encoding, in.table, in.selector, in.vectorBytes = vex, 1, selector(last&3), 16<<(last>>2&1)
	case 0xc4:
		first, last := r.next(), r.next()
		rex, in.wide = ^first>>5, last >= 0x80
		in.encoding, in.table, in.selector, in.vectorBytes = vex, first&0x1f, selector(last&3), 16<<(last>>2&1)
	case 0x62:
		first, second, last := r.next(), r.next(), r.next()
		rex, in.wide = ^first>>5, second >= 0x80
		in.encoding, in.table, in.selector, in.vectorBytes = evex, first&0xf, selector(second&3), 16<<min(last>>5&3, 2)
		in.masked, in.broadcast = last&7 != 0, last&0x10 != 0
	default:
		return rex
	}
	if in.opcode = r.next(); in.table == 0 {
		in.table = 0xff
	}
	return rex
}

func (in *Instruction) readModRM(r *reader, rex byte) {
	modRM := r.next()
	mode, base := modRM>>6, modRM&7
	extended := func(low, bit byte) Register { return Register(low + 8*min(rex&bit, 1)) }
	if in.reg = modRM >> 3 & 7; mode == 3 {
		in.rm = extended(base, rexB)
		return
	}
	m, noBase := Operand{Index: None}, RIP
	if base == 4 {
		sib := r.next()
		base, noBase = sib&7, None
		if index := extended(sib>>3&7, rexX); index != RSP {
			m.Index, m.Scale = index, sib>>6
		}
	}
	size := [...]int{0, 1, 4}[mode]
	if m.Base = extended(base, rexB); mode == 0 && base == 5 {
		m.Base, size = noBase, 4
	}
	in.DisplacementAt, in.compressed = r.at, in.encoding == evex && size == 1
	m.Displacement = int32(r.signed(size))
	in.HasMemory, in.Memory = true, m
}

func (in *Instruction) immediateBytes(form byte) int {
	switch form {
	case 'b', 'B':
		return 1
	case 'w':
		return 2
	case 'E':
		return 3
	case 'R':
		return 4
	case 'z', 'Z':
		return min(in.operandBytes(), 4)
	case 'V':
		return in.operandBytes()
	case 'A':
		return 8
	case 'T': // of this group only test has one
		if in.reg < 2 {
			return min(in.sizeByLowBit(), 4)
		}
	}
	return 0
}

func (in *Instruction) is(table, opcode byte) bool { return in.table == table && in.opcode == opcode }

func (in *Instruction) operandBytes() int {
	if in.narrow && !in.wide {
		return 2
	}
	return in.wordBytes()
}

func (in *Instruction) wordBytes() int {
	if in.wide {
		return 8
	}
	return 4
}

func (in *Instruction) sizeByLowBit() int {
	if in.opcode&1 == 0 {
		return 1
	}
	return in.operandBytes()
}
