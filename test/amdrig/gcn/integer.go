package gcn

import "math/bits"

// Functions of widened integers, which scalar, vector and atomic operations share.

func identity(a, _, _ uint64) uint64     { return a }
func second(_, b, _ uint64) uint64       { return b }
func add(a, b, _ uint64) uint64          { return a + b }
func subtract(a, b, _ uint64) uint64     { return a - b }
func multiply(a, b, _ uint64) uint64     { return a * b }
func multiplyHigh(a, b, _ uint64) uint64 { return a * b >> 32 }
func multiplyAdd(a, b, c uint64) uint64  { return a*b + c }
func not(a, _, _ uint64) uint64          { return ^a }
func and(a, b, _ uint64) uint64          { return a & b }
func or(a, b, _ uint64) uint64           { return a | b }
func xor(a, b, _ uint64) uint64          { return a ^ b }
func xnor(a, b, _ uint64) uint64         { return ^(a ^ b) }
func minUnsigned(a, b, _ uint64) uint64  { return min(a, b) }
func maxUnsigned(a, b, _ uint64) uint64  { return max(a, b) }
func minSigned(a, b, _ uint64) uint64    { return uint64(min(int64(a), int64(b))) }
func maxSigned(a, b, _ uint64) uint64    { return uint64(max(int64(a), int64(b))) }
func distance(a, b, _ uint64) uint64     { return maxSigned(a-b, b-a, 0) }

func ones(x uint64) uint64 { return uint64(bits.OnesCount64(x)) }

func swapped(f function) function { return func(a, b, c uint64) uint64 { return f(b, a, c) } }

// ofThree extends a function of two sources.
func ofThree(f function) function {
	return func(a, b, c uint64) uint64 { return f(f(a, b, 0), c, 0) }
}

func median(least, greatest function) function {
	return func(a, b, c uint64) uint64 { return greatest(least(a, b, 0), least(greatest(a, b, 0), c, 0), 0) }
}

func shiftLeft(width uint64) function {
	return func(a, b, _ uint64) uint64 { return a << (b & (width - 1)) }
}

func shiftRight(width uint64) function {
	return func(a, b, _ uint64) uint64 { return a >> (b & (width - 1)) }
}

func shiftRightSigned(width uint64) function {
	return func(a, b, _ uint64) uint64 { return uint64(int64(a) >> (b & (width - 1))) }
}

func reverse(width uint64) function {
	return func(a, _, _ uint64) uint64 { return bits.Reverse64(a) >> (64 - width) }
}

func bitMask(width uint64) function {
	return func(count, first, _ uint64) uint64 { return (1<<(count%width) - 1) << (first % width) }
}

// bitField takes a value that is widened to match signed.
func bitField(x, first, count uint64, signed bool) uint64 {
	if signed {
		return signExtend(uint64(int64(x)>>first), uint8(min(count, 64)))
	}
	return lowBits(x>>first, uint8(count))
}

// notFound is the result of a search for a bit that is not there.
const notFound = 1<<32 - 1

func trailingZeros(a, _, _ uint64) uint64 {
	if a == 0 {
		return notFound
	}
	return uint64(bits.TrailingZeros64(a))
}

func leadingZeros(width uint64) function {
	return func(a, _, _ uint64) uint64 {
		if a == 0 {
			return notFound
		}
		return width - uint64(bits.Len64(a))
	}
}

func leadingSigns(width uint64) function {
	zeros := leadingZeros(width)
	return func(a, _, _ uint64) uint64 { return zeros(a^uint64(int64(a)>>63), 0, 0) }
}

func packHalves(a, b, _ uint64) uint64 { return a&0xffff | b<<16 }
