package gcn

import (
	"bytes"
	"fmt"
	"iter"
	"math"
	"math/bits"

	"github.com/sarchlab/mgpusim/v4/amd/emu"
	"github.com/sarchlab/mgpusim/v4/amd/insts"
)

type waveState int

const (
	running waveState = iota
	atBarrier
	ended
	waveStates
)

// A wave is 64 lanes in lockstep. Its exported methods are the register file of mgpusim's ALU.
type wave struct {
	emu.InstEmuState // nil: the methods left to it serve only mgpusim's memory instructions
	*kernel
	state   waveState
	pc      uint64
	current *instruction
	scc     byte
	scalars [128]uint32 // indexed by operand code, so VCC and EXEC are among them
	vectors [512][waveSize]uint32
	private []byte // each lane's bytes, one lane after another
}

func newWave(k *kernel) *wave {
	w := &wave{kernel: k, private: bytes.Repeat([]byte{poison}, int(k.PrivateBytes)*waveSize)}
	for i := range w.scalars {
		w.scalars[i] = poison * 0x01010101
	}
	return w
}

func (w *wave) step() {
	in := w.code[w.pc]
	if in == nil {
		code := w.global(w.pc, 8)
		var err error
		if in, err = decode(le.Uint32(code), le.Uint32(code[4:])); err != nil {
			panic(stop{err})
		}
		w.code[w.pc] = in
	}
	w.pc += uint64(in.ByteSize)
	w.current = in
	in.run(w, in)
}

// lanes yields the lanes that EXEC enables.
func (w *wave) lanes() iter.Seq[int] {
	return func(yield func(int) bool) {
		for mask := w.EXEC(); mask != 0 && yield(bits.TrailingZeros64(mask)); {
			mask &= mask - 1
		}
	}
}

func (w *wave) scalarPair(code uint32) uint64 {
	return uint64(w.scalars[code]) | uint64(w.scalars[code+1])<<32
}

func (w *wave) setScalarPair(code uint32, value uint64) {
	w.scalars[code], w.scalars[code+1] = uint32(value), uint32(value>>32)
}

func (w *wave) setCondition(holds bool) {
	w.scc = 0
	if holds {
		w.scc = 1
	}
}

func (w *wave) Inst() *insts.Inst    { return &w.current.Inst }
func (w *wave) EXEC() uint64         { return w.scalarPair(codeEXEC) }
func (w *wave) SetEXEC(value uint64) { w.setScalarPair(codeEXEC, value) }
func (w *wave) VCC() uint64          { return w.scalarPair(codeVCC) }
func (w *wave) SetVCC(value uint64)  { w.setScalarPair(codeVCC, value) }
func (w *wave) SCC() byte            { return w.scc }
func (w *wave) SetSCC(value byte)    { w.scc = value }
func (w *wave) PC() uint64           { return w.pc }
func (w *wave) SetPC(value uint64)   { w.pc = value }

func (w *wave) register(code, lane int) *uint32 {
	if code >= firstVector {
		return &w.vectors[code-firstVector][lane]
	}
	return &w.scalars[code]
}

// ReadOperand returns a source, with zeros above its width.
func (w *wave) ReadOperand(operand *insts.Operand, lane int) uint64 {
	wide := operand.RegCount == 2
	if operand.Code >= codeZero && operand.Code < firstVector {
		if wide {
			return w.constant(operand)
		}
		return uint64(uint32(w.constant(operand)))
	}
	value := uint64(*w.register(operand.Code, lane))
	if wide {
		value |= uint64(*w.register(operand.Code+1, lane)) << 32
	}
	return value
}

func (w *wave) WriteOperand(operand *insts.Operand, lane int, value uint64) {
	*w.register(operand.Code, lane) = uint32(value)
	if operand.RegCount == 2 {
		*w.register(operand.Code+1, lane) = uint32(value >> 32)
	}
}

var inlineFloats = [...]float64{0.5, -0.5, 1, -1, 2, -2, 4, -4}

func (w *wave) constant(operand *insts.Operand) uint64 {
	switch code := operand.Code; {
	case code <= 192:
		return uint64(code - codeZero)
	case code <= 208:
		return uint64(192 - code)
	case code == 235:
		return GroupAperture
	case code == 237:
		return PrivateAperture
	case code >= 240 && code < 248 && operand.RegCount == 2 && w.current.Opcode < firstPacked:
		return math.Float64bits(inlineFloats[code-240])
	case code >= 240 && code < 248:
		return uint64(math.Float32bits(float32(inlineFloats[code-240])))
	// How a literal widens depends on its type, unless it is a small integer.
	case code == codeLiteral && (operand.RegCount == 1 || operand.LiteralConstant < 1<<20):
		return uint64(operand.LiteralConstant)
	}
	panic(stop{fmt.Errorf("unknown operand %d in %s", operand.Code, w.current.name)})
}
