package gcn

import (
	"fmt"
	"math"
)

// Vector operations on floating-point numbers. They keep subnormal numbers in every mode, and
// those that the hardware only approximates are as exact as Go's.
func init() {
	floatFunctions()
	floatArithmetic()
	floatMultiplyAdds()
	floatConversions()
}

func unary(f func(float64) float64) function {
	return func(a, _, _ uint64) uint64 { return fromFloat(f(toFloat(a))) }
}

func addFloats(a, b, _ uint64) uint64      { return fromFloat(toFloat(a) + toFloat(b)) }
func subtractFloats(a, b, _ uint64) uint64 { return fromFloat(toFloat(a) - toFloat(b)) }
func multiplyFloats(a, b, _ uint64) uint64 { return fromFloat(toFloat(a) * toFloat(b)) }
func minFloats(a, b, _ uint64) uint64      { return fromFloat(-maxNumber(-toFloat(a), -toFloat(b))) }
func maxFloats(a, b, _ uint64) uint64      { return fromFloat(maxNumber(toFloat(a), toFloat(b))) }
func loadExponent(a, b, _ uint64) uint64   { return fromFloat(math.Ldexp(toFloat(a), int(b))) }

func maxNumber(x, y float64) float64 {
	switch {
	case math.IsNaN(x):
		return y
	case math.IsNaN(y):
		return x
	}
	return max(x, y)
}

var medianOfNumbers, minOfThreeFloats = median(minFloats, maxFloats), ofThree(minFloats)

func medianFloats(a, b, c uint64) uint64 {
	if math.IsNaN(toFloat(a)) || math.IsNaN(toFloat(b)) || math.IsNaN(toFloat(c)) {
		return minOfThreeFloats(a, b, c)
	}
	return medianOfNumbers(a, b, c)
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func fusedDoubles(a, b, c uint64) uint64 {
	return fromFloat(math.FMA(toFloat(a), toFloat(b), toFloat(c)))
}

// fused is a multiply-add of floats or halves, whose product is exact. It rounds the sum to an odd
// double, so that narrowing it does not round twice.
func fused(a, b, c uint64) uint64 {
	product, addend := toFloat(a)*toFloat(b), toFloat(c)
	sum := product + addend
	kept := sum - product
	lost := (product - (sum - kept)) + (addend - kept)
	if lost != 0 && isFinite(sum) && fromFloat(sum)&1 == 0 {
		sum = math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
	}
	return fromFloat(sum)
}

func unfused(k kind) function {
	return func(a, b, c uint64) uint64 { return fromFloat(k.round(toFloat(a)*toFloat(b)) + toFloat(c)) }
}

func floatFunctions() {
	const none = -1
	reciprocal := func(x float64) float64 { return 1 / x }
	for _, op := range []struct {
		name    string
		numbers [3]int // for 16, 32 and 64 bits
		compute func(float64) float64
	}{
		{"trunc", [3]int{70, 28, 23}, math.Trunc},
		{"ceil", [3]int{69, 29, 24}, math.Ceil},
		{"rndne", [3]int{71, 30, 25}, math.RoundToEven},
		{"floor", [3]int{68, 31, 26}, math.Floor},
		{"rcp", [3]int{61, 34, 37}, reciprocal},
		{"rcp_iflag", [3]int{none, 35, none}, reciprocal},
		{"rsq", [3]int{63, 36, 38}, func(x float64) float64 { return 1 / math.Sqrt(x) }},
		{"sqrt", [3]int{62, 39, 40}, math.Sqrt},
		{"exp", [3]int{65, 32, none}, math.Exp2},
		{"log", [3]int{64, 33, none}, math.Log2},
		{"sin", [3]int{73, 41, none}, func(turns float64) float64 { return math.Sin(2 * math.Pi * math.Mod(turns, 1)) }},
		{"cos", [3]int{74, 42, none}, func(turns float64) float64 { return math.Cos(2 * math.Pi * math.Mod(turns, 1)) }},
		{"frexp_mant", [3]int{66, 52, 49}, func(x float64) float64 { fraction, _ := math.Frexp(x); return fraction }},
	} {
		for i, number := range op.numbers {
			if k := "hfd"[i : i+1]; number != none {
				perLane(vop1, number, fmt.Sprintf("v_%s_f%d", op.name, 16<<i), k+k, unary(op.compute))
			}
		}
	}
	fraction := func(belowOne float64) function {
		return unary(func(x float64) float64 { return min(x-math.Floor(x), belowOne) })
	}
	perLane(vop1, 72, "v_fract_f16", "hh", fraction(1-0x1p-11))
	perLane(vop1, 27, "v_fract_f32", "ff", fraction(1-0x1p-24))
	perLane(vop1, 50, "v_fract_f64", "dd", fraction(1-0x1p-53))
	exponent := func(a, _, _ uint64) uint64 { _, e := math.Frexp(toFloat(a)); return uint64(e) }
	perLane(vop1, 67, "v_frexp_exp_i16_f16", "sh", exponent)
	perLane(vop1, 51, "v_frexp_exp_i32_f32", "if", exponent)
	perLane(vop1, 48, "v_frexp_exp_i32_f64", "id", exponent)
	perLane(vop2, 51, "v_ldexp_f16", "hhs", loadExponent)
	perLane(vop3, 648, "v_ldexp_f32", "ffi", loadExponent)
	perLane(vop3, 644, "v_ldexp_f64", "ddi", loadExponent)
}

func floatArithmetic() {
	for i, op := range []namedFunction{{"add", addFloats}, {"mul", multiplyFloats}, {"min", minFloats}, {"max", maxFloats}} {
		perLane(vop2, [...]int{31, 34, 46, 45}[i], "v_"+op.name+"_f16", "hhh", op.compute)
		perLane(vop2, [...]int{1, 5, 10, 11}[i], "v_"+op.name+"_f32", "fff", op.compute)
		perLane(vop3, 640+i, "v_"+op.name+"_f64", "ddd", op.compute)
		perLane(vop3, 911+i, "v_pk_"+op.name+"_f16", "hhh", op.compute).with(packed)
	}
	for i, op := range []namedFunction{{"sub", subtractFloats}, {"subrev", swapped(subtractFloats)}} {
		perLane(vop2, 32+i, "v_"+op.name+"_f16", "hhh", op.compute)
		perLane(vop2, 2+i, "v_"+op.name+"_f32", "fff", op.compute)
	}
	for i, op := range []namedFunction{{"min3", minOfThreeFloats}, {"max3", ofThree(maxFloats)}, {"med3", medianFloats}} {
		perLane(vop3, 500+3*i, "v_"+op.name+"_f16", "hhhh", op.compute).with(selectsHalves)
		perLane(vop3, 464+3*i, "v_"+op.name+"_f32", "ffff", op.compute)
	}
	perLane(vop3, 673, "v_mul_legacy_f32", "fff", func(a, b, _ uint64) uint64 {
		return choose(multiplyFloats(a, b, 0), 0, truth(toFloat(a) == 0 || toFloat(b) == 0))
	})
	perLane(vop3, 945, "v_pk_mul_f32", "fff", multiplyFloats).with(packed)
	perLane(vop3, 946, "v_pk_add_f32", "fff", addFloats).with(packed)
}

func floatMultiplyAdds() {
	halves, floats := unfused(kinds['h']), unfused(kinds['f'])
	for i, name := range []string{"v_mac", "v_madmk", "v_madak"} {
		operands := [...]trait{accumulates, literalFactor, literalAddend}[i]
		perLane(vop2, 35+i, name+"_f16", "hhhh", halves).with(operands)
		perLane(vop2, 22+i, name+"_f32", "ffff", floats).with(operands)
	}
	perLane(vop3, 490, "v_mad_legacy_f16", "hhhh", halves)
	perLane(vop3, 515, "v_mad_f16", "hhhh", halves).with(selectsHalves)
	perLane(vop3, 449, "v_mad_f32", "ffff", floats)

	perLane(vop3, 494, "v_fma_legacy_f16", "hhhh", fused)
	perLane(vop3, 518, "v_fma_f16", "hhhh", fused).with(selectsHalves)
	perLane(vop3, 459, "v_fma_f32", "ffff", fused)
	perLane(vop3, 460, "v_fma_f64", "dddd", fusedDoubles)
	perLane(vop2, 59, "v_fmac_f32", "ffff", fused).with(accumulates)
	perLane(vop2, 4, "v_fmac_f64", "dddd", fusedDoubles).with(accumulates)
	perLane(vop3, 910, "v_pk_fma_f16", "hhhh", fused).with(packed)
	perLane(vop3, 944, "v_pk_fma_f32", "ffff", fused).with(packed)

	rounded := func(a, b, c uint64) uint64 { return fromFloat(kinds['f'].round(toFloat(fused(a, b, c)))) }
	perLane(vop3, 928, "v_fma_mix_f32", "ffff", fused).with(mixesPrecision)
	perLane(vop3, 929, "v_fma_mixlo_f16", "hfff", rounded).with(mixesPrecision)
	perLane(vop3, 930, "v_fma_mixhi_f16", "hfff", rounded).with(mixesPrecision | highResult)

	dot := func(a, b, c uint64) uint64 {
		return fromFloat(halfValue(a)*halfValue(b) + halfValue(a>>16)*halfValue(b>>16) + toFloat(c))
	}
	perLane(vop2, 55, "v_dot2c_f32_f16", "fuuf", dot).with(accumulates)
	perLane(vop3, 931, "v_dot2_f32_f16", "fuuf", dot)
}

func floatConversions() {
	letters := map[string]string{"f16": "h", "f32": "f", "f64": "d", "i16": "s", "u16": "t", "i32": "i", "u32": "u"}
	for number, types := range map[int][2]string{
		3: {"i32", "f64"}, 4: {"f64", "i32"}, 5: {"f32", "i32"}, 6: {"f32", "u32"}, 7: {"u32", "f32"}, 8: {"i32", "f32"},
		10: {"f16", "f32"}, 11: {"f32", "f16"}, 15: {"f32", "f64"}, 16: {"f64", "f32"}, 21: {"u32", "f64"}, 22: {"f64", "u32"},
		57: {"f16", "u16"}, 58: {"f16", "i16"}, 59: {"u16", "f16"}, 60: {"i16", "f16"},
	} {
		signature, convert := letters[types[0]]+letters[types[1]], function(identity)
		if to := kinds[signature[0]]; !to.float {
			convert = toInteger(to, math.Trunc)
		} else if !kinds[signature[1]].float {
			convert = func(a, _, _ uint64) uint64 { return fromFloat(float64(int64(a))) }
		}
		perLane(vop1, number, "v_cvt_"+types[0]+"_"+types[1], signature, convert)
	}
	perLane(vop1, 12, "v_cvt_rpi_i32_f32", "if", toInteger(kinds['i'], func(x float64) float64 { return math.Floor(x + 0.5) }))
	perLane(vop1, 13, "v_cvt_flr_i32_f32", "if", toInteger(kinds['i'], math.Floor))
	for i := range 4 {
		perLane(vop1, 17+i, fmt.Sprint("v_cvt_f32_ubyte", i), "fu", func(a, _, _ uint64) uint64 { return fromFloat(float64(uint8(a >> (8 * i)))) })
	}
	perLane(vop3, 662, "v_cvt_pkrtz_f16_f32", "uff", func(a, b, _ uint64) uint64 {
		return packHalves(truncatedHalf(toFloat(a)), truncatedHalf(toFloat(b)), 0)
	})
}

// toInteger saturates, and makes zero of a NaN.
func toInteger(k kind, round func(float64) float64) function {
	lowest, highest := k.limits()
	return func(a, _, _ uint64) uint64 {
		if math.IsNaN(toFloat(a)) {
			return 0
		}
		return uint64(int64(min(max(round(toFloat(a)), float64(lowest)), float64(highest))))
	}
}

func truncatedHalf(x float64) uint64 {
	const largest = 65504
	if isFinite(x) {
		x = min(max(x, -largest), largest)
	}
	return halfBits(x, math.Trunc)
}
