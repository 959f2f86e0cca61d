package gcn

import "fmt"

// Scalar arithmetic.
func init() {
	for i, k := range []struct {
		width            uint64
		unsigned, signed string
	}{{32, "u", "i"}, {64, "q", "l"}} {
		scalarBitOperations(i, k.width, k.unsigned, k.signed)
	}
	scalar(sop1, 22, "s_sext_i32_i8", "uu", func(a, _, _ uint64) uint64 { return signExtend(a, 8) })
	scalar(sop1, 23, "s_sext_i32_i16", "us", identity)
	scalarTested(sop1, 48, "s_abs_i32", "ui", distance)

	scalarWithSCC(sop2, 0, "s_add_u32", "uuu", func(a, b, _ uint64) (uint64, uint64) { return carry32(a + b) })
	scalarWithSCC(sop2, 1, "s_sub_u32", "uuu", func(a, b, _ uint64) (uint64, uint64) { return carry32(a - b) })
	scalarWithSCC(sop2, 2, "s_add_i32", "iii", func(a, b, _ uint64) (uint64, uint64) { return overflow32(a + b) })
	scalarWithSCC(sop2, 3, "s_sub_i32", "iii", func(a, b, _ uint64) (uint64, uint64) { return overflow32(a - b) })
	scalarWithSCC(sop2, 4, "s_addc_u32", "uuu", addWithCarry)
	scalarWithSCC(sop2, 5, "s_subb_u32", "uuu", subtractWithBorrow)
	for i, k := range []string{"i", "u"} {
		scalarWithSCC(sop2, 6+i, "s_min_"+k+"32", k+k+k, func(a, b, _ uint64) (uint64, uint64) {
			return minSigned(a, b, 0), truth(int64(a) < int64(b))
		})
		scalarWithSCC(sop2, 8+i, "s_max_"+k+"32", k+k+k, func(a, b, _ uint64) (uint64, uint64) {
			return maxSigned(a, b, 0), truth(int64(a) > int64(b))
		})
		scalar(sop2, 45-i, "s_mul_hi_"+k+"32", k+k+k, multiplyHigh)
	}
	scalar(sop2, 36, "s_mul_i32", "iii", multiply)
	scalarTested(sop2, 42, "s_absdiff_i32", "uii", func(a, b, _ uint64) uint64 { return distance(signExtend(a-b, 32), 0, 0) })
	for shift := 1; shift <= 4; shift++ {
		scalarWithSCC(sop2, 45+shift, fmt.Sprintf("s_lshl%d_add_u32", shift), "uuu", func(a, b, _ uint64) (uint64, uint64) {
			sum := a<<shift + b
			return sum, truth(sum>>32 != 0)
		})
	}
	scalar(sop2, 50, "s_pack_ll_b32_b16", "uuu", packHalves)
	scalar(sop2, 51, "s_pack_lh_b32_b16", "uuu", func(a, b, _ uint64) uint64 { return packHalves(a, b>>16, 0) })
	scalar(sop2, 52, "s_pack_hh_b32_b16", "uuu", func(a, b, _ uint64) uint64 { return packHalves(a>>16, b>>16, 0) })

	scalar(sopk, 0, "s_movk_i32", "i-s", second)
	scalar(sopk, 1, "s_cmovk_i32", "iis", choose)
	scalarWithSCC(sopk, 14, "s_addk_i32", "iis", func(a, b, _ uint64) (uint64, uint64) { return overflow32(a + b) })
	scalar(sopk, 15, "s_mulk_i32", "iis", multiply)
}

// scalarBitOperations defines those of one width. The opcode for 64 bits follows that for 32.
func scalarBitOperations(i int, width uint64, u, s string) {
	b := fmt.Sprintf("_b%d", width)
	scalar(sop1, 0+i, "s_mov"+b, u+u, identity)
	scalarUpdate(2+i, "s_cmov"+b, u+u, choose)
	scalarTested(sop1, 4+i, "s_not"+b, u+u, not)
	scalar(sop1, 8+i, "s_brev"+b, u+u, reverse(width))
	scalarTested(sop1, 10+i, "s_bcnt0_i32"+b, "u"+u, func(a, _, _ uint64) uint64 { return width - ones(a) })
	scalarTested(sop1, 12+i, "s_bcnt1_i32"+b, "u"+u, func(a, _, _ uint64) uint64 { return ones(a) })
	scalar(sop1, 14+i, "s_ff0_i32"+b, "u"+u, func(a, _, _ uint64) uint64 { return trailingZeros(lowBits(^a, uint8(width)), 0, 0) })
	scalar(sop1, 16+i, "s_ff1_i32"+b, "u"+u, trailingZeros)
	scalar(sop1, 18+i, "s_flbit_i32"+b, "u"+u, leadingZeros(width))
	scalar(sop1, 20+i, "s_flbit_i32"+[]string{"", "_i64"}[i], "u"+s, leadingSigns(width))
	scalarUpdate(24+i, "s_bitset0"+b, u+"u", func(old, bit, _ uint64) uint64 { return old &^ (1 << (bit % width)) })
	scalarUpdate(26+i, "s_bitset1"+b, u+"u", func(old, bit, _ uint64) uint64 { return old | 1<<(bit%width) })
	define(sop1, 42+i, "s_movrels"+b, u+u, func(w *wave, in *instruction) { w.setScalar(&in.result, w.scalar(w.relative(in.sources[0]))) })
	define(sop1, 44+i, "s_movreld"+b, u+u, func(w *wave, in *instruction) { w.setScalar(w.relative(in.result), w.scalar(&in.sources[0])) })

	scalar(sop2, 10+i, "s_cselect"+b, u+u+u, swapped(choose))
	for j, op := range logic {
		scalarTested(sop2, 12+2*j+i, "s_"+op.name+b, u+u+u, op.compute)
	}
	scalarTested(sop2, 28+i, "s_lshl"+b, u+u+"u", shiftLeft(width))
	scalarTested(sop2, 30+i, "s_lshr"+b, u+u+"u", shiftRight(width))
	scalarTested(sop2, 32+i, fmt.Sprintf("s_ashr_i%d", width), s+s+"u", shiftRightSigned(width))
	scalar(sop2, 34+i, "s_bfm"+b, u+"uu", bitMask(width))
	for j, k := range []string{u, s} {
		scalarTested(sop2, 37+2*i+j, fmt.Sprintf("s_bfe_%c%d", "ui"[j], width), k+k+"u", func(a, field, _ uint64) uint64 {
			return bitField(a, field%width, field>>16&127, k == s)
		})
	}
}

type namedFunction struct {
	name    string
	compute function
}

// logic is in the order of its opcodes.
var logic = []namedFunction{
	{"and", and}, {"or", or}, {"xor", xor},
	{"andn2", func(a, b, _ uint64) uint64 { return a &^ b }}, {"orn2", func(a, b, _ uint64) uint64 { return a | ^b }},
	{"nand", func(a, b, _ uint64) uint64 { return ^(a & b) }}, {"nor", func(a, b, _ uint64) uint64 { return ^(a | b) }},
	{"xnor", xnor},
}

func choose(a, b, condition uint64) uint64 { return [2]uint64{a, b}[condition&1] }

func carry32(result uint64) (uint64, uint64) { return result, result >> 32 & 1 }
func overflow32(result uint64) (uint64, uint64) {
	return result, truth(result != signExtend(result, 32))
}
func addWithCarry(a, b, c uint64) (uint64, uint64)       { return carry32(a + b + c) }
func subtractWithBorrow(a, b, c uint64) (uint64, uint64) { return carry32(a - b - c) }

// relative returns the register that is M0 places after another, or that one if there is none.
func (w *wave) relative(o operand) *operand {
	if index := w.scalars[codeM0]; uint64(o.code)+uint64(index) < codeVCC {
		o.code += index
	}
	return &o
}

// scalar defines an operation that has SCC as its third source and leaves it alone.
func scalar(f *format, number int, name, signature string, compute function) {
	define(f, number, name, signature, func(w *wave, in *instruction) {
		w.setScalar(&in.result, compute(w.scalar(&in.sources[0]), w.scalar(&in.sources[1]), w.scc))
	})
}

// scalarUpdate defines a function of the result's old value, the source and SCC.
func scalarUpdate(number int, name, signature string, compute function) {
	define(sop1, number, name, signature, func(w *wave, in *instruction) {
		w.setScalar(&in.result, compute(w.scalar(&in.result), w.scalar(&in.sources[0]), w.scc))
	})
}

// scalarTested defines an operation that sets SCC when its result is not zero.
func scalarTested(f *format, number int, name, signature string, compute function) {
	define(f, number, name, signature, func(w *wave, in *instruction) {
		result := lowBits(compute(w.scalar(&in.sources[0]), w.scalar(&in.sources[1]), 0), in.result.bits)
		w.setScalar(&in.result, result)
		w.scc = truth(result != 0)
	})
}

func scalarWithSCC(f *format, number int, name, signature string, compute func(a, b, scc uint64) (result, newSCC uint64)) {
	define(f, number, name, signature, func(w *wave, in *instruction) {
		result, scc := compute(w.scalar(&in.sources[0]), w.scalar(&in.sources[1]), w.scc)
		w.setScalar(&in.result, result)
		w.scc = scc
	})
}
