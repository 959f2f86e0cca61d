package gcn

import (
	"math"
	"math/big"
)

// A division is Newton's iteration between three helpers: v_div_scale keeps its steps clear of
// overflow and of subnormal numbers, v_div_fmas undoes that scaling, and v_div_fixup handles the
// special values.
type division struct {
	fractionBits, minExponent int
	wideGap                   int // between the exponents of a quotient that may overflow
	scaling                   int // as a power of two
}

func init() {
	floats, doubles := division{23, -126, 96, 64}, division{52, -1022, 768, 128}
	withCarry(vop3, 480, "v_div_scale_f32", "ffff", floats.scale)
	withCarry(vop3, 481, "v_div_scale_f64", "dddd", doubles.scale)
	withLane(vop3, 482, "v_div_fmas_f32", "ffff", func(w *wave, lane int, a, b, c uint64) uint64 {
		return loadExponent(fused(a, b, c), uint64(floats.unscaling(w, lane, c)), 0)
	})
	withLane(vop3, 483, "v_div_fmas_f64", "dddd", func(w *wave, lane int, a, b, c uint64) uint64 {
		return fromFloat(scaledFMA(toFloat(a), toFloat(b), toFloat(c), doubles.unscaling(w, lane, c)))
	})
	perLane(vop3, 478, "v_div_fixup_f32", "ffff", floats.fixUp)
	perLane(vop3, 479, "v_div_fixup_f64", "dddd", doubles.fixUp)
	perLane(vop3, 495, "v_div_fixup_legacy_f16", "hhhh", floats.fixUp)
	perLane(vop3, 519, "v_div_fixup_f16", "hhhh", floats.fixUp).with(selectsHalves)
}

// scale takes one of the denominator and the numerator, and then both. It flags a quotient that
// is scaled because only one of them is.
func (d division) scale(a, b, c uint64) (result, flag uint64) {
	x, denominator, numerator := toFloat(a), toFloat(b), toFloat(c)
	if denominator == 0 || numerator == 0 || !isFinite(denominator) || !isFinite(numerator) {
		return fromFloat(math.NaN()), 0
	}
	scaledIf := func(applies bool, exponent int) uint64 {
		return choose(a, fromFloat(math.Ldexp(x, exponent)), truth(applies))
	}
	subnormal := func(x float64) bool { return math.Abs(x) < math.Ldexp(1, d.minExponent) }
	switch tinyQuotient := subnormal(numerator / denominator); {
	case math.Ilogb(numerator)-math.Ilogb(denominator) >= d.wideGap:
		return scaledIf(x == denominator, d.scaling), 1
	case subnormal(denominator):
		return scaledIf(true, d.scaling), 0
	case subnormal(1 / denominator):
		return scaledIf(!tinyQuotient || x == denominator, -d.scaling), truth(tinyQuotient)
	case tinyQuotient:
		return scaledIf(x == numerator, d.scaling), 1
	}
	return scaledIf(math.Ilogb(numerator) < d.minExponent+d.fractionBits, d.scaling), 0
}

// unscaling returns the power of two that a quotient needs. Its size tells which way it was scaled.
func (d division) unscaling(w *wave, lane int, quotient uint64) int {
	switch {
	case w.vcc()>>lane&1 == 0:
		return 0
	case math.Abs(toFloat(quotient)) >= 1:
		return d.scaling
	}
	return -d.scaling
}

// scaledFMA rounds once, even if the result is subnormal.
func scaledFMA(a, b, c float64, exponent int) float64 {
	sum := math.FMA(a, b, c)
	if exponent >= 0 || sum == 0 || !isFinite(sum) {
		return math.Ldexp(sum, exponent)
	}
	const enoughBits = 4400
	exact := new(big.Float).SetPrec(enoughBits).Mul(big.NewFloat(a), big.NewFloat(b))
	exact.Add(exact, big.NewFloat(c))
	sum, _ = exact.SetMantExp(exact, exponent).Float64()
	return sum
}

func (d division) fixUp(a, b, c uint64) uint64 {
	quotient, denominator, numerator := toFloat(a), toFloat(b), toFloat(c)
	switch {
	case denominator == 0 || numerator == 0 || !isFinite(denominator) || !isFinite(numerator):
		return fromFloat(numerator / denominator)
	case math.Ilogb(numerator)-math.Ilogb(denominator) < d.minExponent-d.fractionBits-1:
		quotient = 0
	case !isFinite(quotient):
		quotient = math.Inf(1)
	}
	return fromFloat(math.Copysign(quotient, toFloat(b^c)))
}
