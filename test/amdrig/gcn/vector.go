package gcn

import (
	"fmt"
	"math/bits"
)

// Vector operations on integers.
func init() {
	vectorSums()
	vectorProducts()
	vectorBitOperations()
	vectorExtremes()
	vectorDotProducts()
}

func vectorSums() {
	withCarry(vop2, 25, "v_add_co_u32", "uuu", func(a, b, _ uint64) (uint64, uint64) { return carry32(a + b) })
	withCarry(vop2, 26, "v_sub_co_u32", "uuu", func(a, b, _ uint64) (uint64, uint64) { return carry32(a - b) })
	withCarry(vop2, 27, "v_subrev_co_u32", "uuu", func(a, b, _ uint64) (uint64, uint64) { return carry32(b - a) })
	withCarry(vop2, 28, "v_addc_co_u32", "uuum", addWithCarry)
	withCarry(vop2, 29, "v_subb_co_u32", "uuum", subtractWithBorrow)
	withCarry(vop2, 30, "v_subbrev_co_u32", "uuum", func(a, b, c uint64) (uint64, uint64) { return carry32(b - a - c) })
	for i, op := range []namedFunction{{"add", add}, {"sub", subtract}} {
		perLane(vop2, 38+i, "v_"+op.name+"_u16", "ttt", op.compute)
		perLane(vop2, 52+i, "v_"+op.name+"_u32", "uuu", op.compute)
		perLane(vop3, 668+i, "v_"+op.name+"_i32", "iii", op.compute)
		perLane(vop3, 670+i, "v_"+op.name+"_i16", "sss", op.compute).with(selectsHalves)
		perLane(vop3, 898+i, "v_pk_"+op.name+"_i16", "sss", op.compute).with(packed)
		perLane(vop3, 906+i, "v_pk_"+op.name+"_u16", "ttt", op.compute).with(packed)
	}
	perLane(vop2, 40, "v_subrev_u16", "ttt", swapped(subtract))
	perLane(vop2, 54, "v_subrev_u32", "uuu", swapped(subtract))
	perLane(vop3, 499, "v_xad_u32", "uuuu", func(a, b, c uint64) uint64 { return (a ^ b) + c })
	perLane(vop3, 509, "v_lshl_add_u32", "uuuu", func(a, b, c uint64) uint64 { return a<<(b%32) + c })
	perLane(vop3, 510, "v_add_lshl_u32", "uuuu", func(a, b, c uint64) uint64 { return (a + b) << (c % 32) })
	perLane(vop3, 511, "v_add3_u32", "uuuu", func(a, b, c uint64) uint64 { return a + b + c })
	perLane(vop3, 473, "v_sad_u8", "uuuu", sumOverParts(part{bits: 8}, distance))
	perLane(vop3, 475, "v_sad_u16", "uuuu", sumOverParts(part{bits: 16}, distance))
	perLane(vop3, 476, "v_sad_u32", "uuuu", sumOverParts(part{bits: 32}, distance))
}

func vectorProducts() {
	for i, k := range []string{"i", "u"} {
		low24, short := part{bits: 24, signed: k == "i"}, "st"[i:i+1]
		product24 := func(a, b, _ uint64) uint64 { return low24.extend(a) * low24.extend(b) }
		perLane(vop2, 6+2*i, "v_mul_"+k+"32_"+k+"24", k+k+k, product24)
		perLane(vop2, 7+2*i, "v_mul_hi_"+k+"32_"+k+"24", k+k+k, func(a, b, _ uint64) uint64 { return product24(a, b, 0) >> 32 })
		perLane(vop3, 450+i, "v_mad_"+k+"32_"+k+"24", k+k+k+k, func(a, b, c uint64) uint64 { return product24(a, b, 0) + c })
		perLane(vop3, 492-i, "v_mad_legacy_"+k+"16", short+short+short+short, multiplyAdd)
		perLane(vop3, 498-i, "v_mad_"+k+"32_"+k+"16", k+short+short+k, multiplyAdd).with(selectsHalves)
		perLane(vop3, 517-i, "v_mad_"+k+"16", short+short+short+short, multiplyAdd).with(selectsHalves)
		perLane(vop3, 896+9*i, "v_pk_mad_"+k+"16", short+short+short+short, multiplyAdd).with(packed)
		perLane(vop3, 647-i, "v_mul_hi_"+k+"32", k+k+k, multiplyHigh)
	}
	perLane(vop2, 41, "v_mul_lo_u16", "ttt", multiply)
	perLane(vop3, 897, "v_pk_mul_lo_u16", "ttt", multiply).with(packed)
	perLane(vop3, 645, "v_mul_lo_u32", "uuu", multiply)
	withCarry(vop3, 488, "v_mad_u64_u32", "quuq", func(a, b, c uint64) (uint64, uint64) { return bits.Add64(a*b, c, 0) })
	withCarry(vop3, 489, "v_mad_i64_i32", "liil", func(a, b, c uint64) (uint64, uint64) {
		sum, carry := bits.Add64(a*b, c, 0)
		return sum, carry ^ (a*b^c)>>63 // the 65th bit of a signed sum
	})
}

func vectorBitOperations() {
	perLane(vop1, 43, "v_not_b32", "uu", not)
	perLane(vop1, 44, "v_bfrev_b32", "uu", reverse(32))
	perLane(vop1, 45, "v_ffbh_u32", "uu", leadingZeros(32))
	perLane(vop1, 46, "v_ffbl_b32", "uu", trailingZeros)
	perLane(vop1, 47, "v_ffbh_i32", "ui", leadingSigns(32))
	perLane(vop3, 651, "v_bcnt_u32_b32", "uuu", func(a, b, _ uint64) uint64 { return ones(a) + b })

	perLane(vop2, 0, "v_cndmask_b32", "uuum", choose)
	perLane(vop2, 19, "v_and_b32", "uuu", and)
	perLane(vop2, 20, "v_or_b32", "uuu", or)
	perLane(vop2, 21, "v_xor_b32", "uuu", xor)
	perLane(vop2, 61, "v_xnor_b32", "uuu", xnor)
	perLane(vop3, 512, "v_lshl_or_b32", "uuuu", func(a, b, c uint64) uint64 { return a<<(b%32) | c })
	perLane(vop3, 513, "v_and_or_b32", "uuuu", func(a, b, c uint64) uint64 { return a&b | c })
	perLane(vop3, 514, "v_or3_b32", "uuuu", func(a, b, c uint64) uint64 { return a | b | c })

	perLane(vop2, 42, "v_lshlrev_b16", "ttt", swapped(shiftLeft(16)))
	perLane(vop2, 43, "v_lshrrev_b16", "ttt", swapped(shiftRight(16)))
	perLane(vop2, 44, "v_ashrrev_i16", "sts", swapped(shiftRightSigned(16)))
	perLane(vop3, 900, "v_pk_lshlrev_b16", "ttt", swapped(shiftLeft(16))).with(packed)
	perLane(vop3, 901, "v_pk_lshrrev_b16", "ttt", swapped(shiftRight(16))).with(packed)
	perLane(vop3, 902, "v_pk_ashrrev_i16", "sts", swapped(shiftRightSigned(16))).with(packed)
	perLane(vop2, 18, "v_lshlrev_b32", "uuu", swapped(shiftLeft(32)))
	perLane(vop2, 16, "v_lshrrev_b32", "uuu", swapped(shiftRight(32)))
	perLane(vop2, 17, "v_ashrrev_i32", "iui", swapped(shiftRightSigned(32)))
	perLane(vop3, 655, "v_lshlrev_b64", "quq", swapped(shiftLeft(64)))
	perLane(vop3, 656, "v_lshrrev_b64", "quq", swapped(shiftRight(64)))
	perLane(vop3, 657, "v_ashrrev_i64", "lul", swapped(shiftRightSigned(64)))

	perLane(vop3, 456, "v_bfe_u32", "uuuu", func(a, b, c uint64) uint64 { return bitField(a, b%32, c%32, false) })
	perLane(vop3, 457, "v_bfe_i32", "iiuu", func(a, b, c uint64) uint64 { return bitField(a, b%32, c%32, true) })
	perLane(vop3, 458, "v_bfi_b32", "uuuu", func(a, b, c uint64) uint64 { return a&b | c&^a })
	perLane(vop3, 659, "v_bfm_b32", "uuu", bitMask(32))
	perLane(vop3, 462, "v_alignbit_b32", "uuuu", func(a, b, c uint64) uint64 { return (a<<32 | b) >> (c % 32) })
	perLane(vop3, 463, "v_alignbyte_b32", "uuuu", func(a, b, c uint64) uint64 { return (a<<32 | b) >> (c % 4 * 8) })
	perLane(vop3, 493, "v_perm_b32", "uuuu", permuteBytes)
	perLane(vop3, 672, "v_pack_b32_f16", "uHH", packHalves).with(selectsHalves)
}

func permuteBytes(a, b, selectors uint64) (result uint64) {
	source := a<<32 | b
	for shift := 0; shift < 32; shift += 8 {
		var value uint64
		switch selector := selectors >> shift & 0xff; {
		case selector < 8:
			value = source >> (8 * selector)
		case selector < 12: // the sign of a half
			value = -(source >> (16*(selector-8) + 15) & 1)
		case selector > 12:
			value = 0xff
		}
		result |= value & 0xff << shift
	}
	return result
}

// An unsigned value of up to 32 bits is positive once widened, so signed functions serve both.
func vectorExtremes() {
	for i, k := range []string{"i", "u"} {
		short := "st"[i : i+1]
		perLane(vop2, 12+2*i, "v_min_"+k+"32", k+k+k, minSigned)
		perLane(vop2, 13+2*i, "v_max_"+k+"32", k+k+k, maxSigned)
		perLane(vop2, 50-i, "v_min_"+k+"16", short+short+short, minSigned)
		perLane(vop2, 48-i, "v_max_"+k+"16", short+short+short, maxSigned)
		perLane(vop3, 904+5*i, "v_pk_min_"+k+"16", short+short+short, minSigned).with(packed)
		perLane(vop3, 903+5*i, "v_pk_max_"+k+"16", short+short+short, maxSigned).with(packed)
		for j, op := range []namedFunction{{"min3", ofThree(minSigned)}, {"max3", ofThree(maxSigned)}, {"med3", median(minSigned, maxSigned)}} {
			perLane(vop3, 465+3*j+i, "v_"+op.name+"_"+k+"32", k+k+k+k, op.compute)
			perLane(vop3, 501+3*j+i, "v_"+op.name+"_"+k+"16", short+short+short+short, op.compute).with(selectsHalves)
		}
		perLane(vop3, 664-i, "v_cvt_pk_"+k+"16_"+k+"32", "u"+k+k, func(a, b, _ uint64) uint64 {
			return packHalves(kinds[short[0]].clamp(a), kinds[short[0]].clamp(b), 0)
		})
	}
}

func vectorDotProducts() {
	for i, width := range []uint8{16, 8, 4} {
		signed, unsigned := sumOverParts(part{bits: width, signed: true}, multiply), sumOverParts(part{bits: width}, multiply)
		perLane(vop2, 56+i, fmt.Sprintf("v_dot%dc_i32_i%d", 32/width, width), "iuui", signed).with(accumulates)
		perLane(vop3, 934+2*i, fmt.Sprintf("v_dot%d_i32_i%d", 32/width, width), "iuui", signed)
		perLane(vop3, 935+2*i, fmt.Sprintf("v_dot%d_u32_u%d", 32/width, width), "uuuu", unsigned)
	}
}

// sumOverParts adds to the third source a term for each pair of like parts of the other two.
func sumOverParts(p part, term function) function {
	return func(a, b, sum uint64) uint64 {
		for shift := uint8(0); shift < 32; shift += p.bits {
			sum += term(p.extend(a>>shift), p.extend(b>>shift), 0)
		}
		return sum
	}
}
