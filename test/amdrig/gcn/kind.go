package gcn

import "math"

// A kind is the type of an operand. Operations compute on widened values, so that one function
// serves every size: an integer has 64 bits, and a floating-point number is the bits of a float64.
type kind struct {
	bits          uint8
	signed, float bool
	mask          bool // each lane has one bit of a pair of scalar registers
	halfConstants bool
	accumulator   bool
}

// kinds has the letters of an operation's signature.
var kinds = [...]kind{
	'-': {},
	't': {bits: 16}, 'u': {bits: 32}, 'q': {bits: 64},
	's': {bits: 16, signed: true}, 'i': {bits: 32, signed: true}, 'l': {bits: 64, signed: true},
	'h': {bits: 16, float: true, halfConstants: true}, 'f': {bits: 32, float: true}, 'd': {bits: 64, float: true},
	'H': {bits: 16, halfConstants: true}, // the bits of a half, not its value
	'm': {bits: 64, mask: true},
	'a': {bits: 32, accumulator: true},
}

func toFloat(x uint64) float64   { return math.Float64frombits(x) }
func fromFloat(x float64) uint64 { return math.Float64bits(x) }

func lowBits(x uint64, count uint8) uint64 { return x & (1<<count - 1) }
func signExtend(x uint64, count uint8) uint64 {
	return uint64(int64(x) << (64 - count) >> (64 - count))
}

func truth(holds bool) uint64 {
	if holds {
		return 1
	}
	return 0
}

// widen takes the low bits of a register to the form that operations compute on.
func (k kind) widen(x uint64) uint64 {
	switch {
	case k.float && k.bits == 32:
		return fromFloat(float64(math.Float32frombits(uint32(x))))
	case k.float && k.bits == 16:
		return fromFloat(halfValue(x))
	case k.signed:
		return signExtend(x, k.bits)
	}
	return lowBits(x, k.bits)
}

// narrow undoes widen, and rounds to the nearest number.
func (k kind) narrow(x uint64) uint64 {
	switch {
	case k.float && k.bits == 32:
		return uint64(math.Float32bits(float32(toFloat(x))))
	case k.float && k.bits == 16:
		return halfBits(toFloat(x), math.RoundToEven)
	}
	return lowBits(x, k.bits)
}

func (k kind) round(x float64) float64 { return toFloat(k.widen(k.narrow(fromFloat(x)))) }

// limits returns the range of an integer kind of up to 32 bits.
func (k kind) limits() (lowest, highest int64) {
	if k.signed {
		return -1 << (k.bits - 1), 1<<(k.bits-1) - 1
	}
	return 0, 1<<k.bits - 1
}

// clamp saturates an integer, and brings a floating-point number or a NaN into [0, 1].
func (k kind) clamp(x uint64) uint64 {
	if k.float {
		return fromFloat(min(maxNumber(toFloat(x), 0), 1))
	}
	lowest, highest := k.limits()
	return uint64(min(max(int64(x), lowest), highest))
}

const halfInfinity, halfNaN = 0x7c00, 0x7e00

func halfValue(x uint64) float64 {
	var magnitude float64
	switch exponent, fraction := int(x>>10&31), float64(x&1023); {
	case exponent == 0:
		magnitude = math.Ldexp(fraction, -24)
	case exponent < 31:
		magnitude = math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		magnitude = math.Inf(1)
	default:
		magnitude = math.NaN()
	}
	return toFloat(fromFloat(magnitude) | x>>15<<63)
}

func halfBits(x float64, round func(float64) float64) uint64 {
	sign, magnitude := fromFloat(x)>>63<<15, math.Abs(x)
	switch {
	case math.IsNaN(x):
		return sign | halfNaN
	case magnitude >= 65536:
		return sign | halfInfinity
	}
	exponent := max(math.Ilogb(magnitude), -14)
	// The leading bit, and any carry from rounding, add to the exponent field.
	return sign | (uint64(exponent+14)<<10 + uint64(round(math.Ldexp(magnitude, 10-exponent))))
}
