package gcn

import "math"

// Operand codes (the MI200 instruction set guide, "Microcode Formats"). Accumulation registers
// have no code of their own, so they follow the vector registers here.
const (
	codeVCC          = 106
	codeM0           = 124
	codeEXEC         = 126
	codeZero         = 128
	codeSDWA         = 249
	codeDPP          = 250
	codeVCCZ         = 251
	codeEXECZ        = 252
	codeSCC          = 253
	codeLiteral      = 255
	firstVector      = 256
	firstAccumulator = 512
)

// An operand is a source or a result, with its modifiers.
type operand struct {
	kind
	code        uint32
	constant    uint64
	part        part
	abs, negate bool
}

// A part is a byte or a half of a register. The zero part is all of it.
type part struct {
	shift, bits uint8
	signed      bool // extend its sign
	preserve    bool // a result leaves the rest of the register alone
}

func halfPart(high uint32) part { return part{shift: uint8(16 * high), bits: 16, preserve: true} }

func (p part) extend(x uint64) uint64 {
	if p.signed {
		return signExtend(x, p.bits)
	}
	return lowBits(x, p.bits)
}

func (p part) insert(old uint32, x uint64) uint32 {
	if !p.preserve {
		old = 0
	}
	return old&^((1<<p.bits-1)<<p.shift) | uint32(p.extend(x)<<p.shift)
}

func (o *operand) isVector() bool   { return o.code >= firstVector }
func (o *operand) isConstant() bool { return o.code >= codeZero && o.code < firstVector }

var inlineFloats = [...]float64{0.5, -0.5, 1, -1, 2, -2, 4, -4, 0x1.45f306dc9c882p-3} // the last is 1/2π

// constantOf returns the bits that an operand code stands for, if it is a constant.
func constantOf(code, literal uint32, k kind) (value uint64, known bool) {
	switch {
	case code <= 192:
		return uint64(code - codeZero), true
	case code <= 208:
		return 192 - uint64(code), true
	case code >= 235 && code <= 238:
		return [...]uint64{GroupAperture, GroupAperture + math.MaxUint32, PrivateAperture, PrivateAperture + math.MaxUint32}[code-235], true
	case code >= 240 && code <= 248:
		precision := kinds['f']
		if k.bits == 64 || k.halfConstants {
			precision.bits = k.bits
		}
		return precision.narrow(fromFloat(inlineFloats[code-240])), true
	case code == codeLiteral && k.bits == 64 && k.float:
		return uint64(literal) << 32, true
	case code == codeLiteral && k.signed:
		return uint64(int32(literal)), true
	}
	return uint64(literal), code == codeLiteral || code >= codeVCCZ && code <= codeSCC
}

// uniform returns the bits of a source that is not a vector register.
func (w *wave) uniform(o *operand) uint64 {
	switch {
	case o.code < codeZero && o.bits == 64:
		return w.scalarPair(o.code)
	case o.code < codeZero:
		return uint64(w.scalars[o.code])
	case o.code == codeVCCZ:
		return truth(w.vcc() == 0)
	case o.code == codeEXECZ:
		return truth(w.exec() == 0)
	case o.code == codeSCC:
		return w.scc
	}
	return o.constant
}

// scalar returns the widened value of an integer source that is not a vector register.
func (w *wave) scalar(o *operand) uint64 {
	if o.signed {
		return signExtend(w.uniform(o), o.bits)
	}
	return lowBits(w.uniform(o), o.bits)
}

func (w *wave) setScalar(o *operand, value uint64) {
	w.scalars[o.code] = uint32(value)
	if o.bits == 64 {
		w.scalars[o.code+1] = uint32(value >> 32)
	}
}

func (w *wave) register(o *operand) *register { return &w.vectors[o.code-firstVector] }

// read fills values with a source's widened value in each lane from first on.
func (w *wave) read(o *operand, first int, values []uint64) {
	switch {
	case o.mask:
		mask := w.uniform(o) >> first
		for i := range values {
			values[i] = mask >> i & 1
		}
		return
	case !o.isVector():
		values[0] = lowBits(w.uniform(o), max(o.bits, 32))
		o.interpret(values[:1])
		value := values[0]
		for i := range values {
			values[i] = value
		}
		return
	}
	for i, low := range w.register(o)[first:][:len(values)] {
		values[i] = uint64(low)
	}
	if o.bits == 64 {
		for i, high := range w.vectors[o.code-firstVector+1][first:][:len(values)] {
			values[i] |= uint64(high) << 32
		}
	}
	o.interpret(values)
}

// interpret applies a source's modifiers to the bits of its registers, and widens them.
func (o *operand) interpret(values []uint64) {
	if o.part.bits != 0 {
		for i, x := range values {
			values[i] = lowBits(o.part.extend(x>>o.part.shift), 32)
		}
	}
	if o.abs || o.negate {
		cleared, flipped := truth(o.abs)<<(o.bits-1), truth(o.negate)<<(o.bits-1)
		for i, x := range values {
			values[i] = x&^cleared ^ flipped
		}
	}
	if o.bits == 16 || o.bits == 32 && (o.float || o.signed) {
		for i, x := range values {
			values[i] = o.widen(x)
		}
	}
}

// write stores widened values, the first of which is that of lane first, in the given lanes.
func (w *wave) write(o *operand, lanes uint64, first int, values []uint64) {
	if o.mask {
		var mask uint64
		for i, x := range values {
			mask |= x & 1 << i
		}
		w.setScalar(o, mask<<first&lanes)
		return
	}
	if o.bits == 16 || o.bits == 32 && o.float {
		for i, x := range values {
			values[i] = o.narrow(x)
		}
	}
	low := w.register(o)
	switch {
	case o.part.bits != 0:
		for lane := range lanesOf(lanes) {
			low[lane] = o.part.insert(low[lane], values[lane-first])
		}
	case o.bits == 64:
		high := &w.vectors[o.code-firstVector+1]
		for lane := range lanesOf(lanes) {
			low[lane], high[lane] = uint32(values[lane-first]), uint32(values[lane-first]>>32)
		}
	case lanes == allLanes:
		for lane, x := range (*[waveSize]uint64)(values) {
			low[lane] = uint32(x)
		}
	default:
		for lane := range lanesOf(lanes) {
			low[lane] = uint32(values[lane-first])
		}
	}
}
