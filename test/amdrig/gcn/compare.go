package gcn

import (
	"fmt"
	"math"
)

// A relation has a bit for each outcome in which it holds, as in a vector comparison's opcode.
type relation uint64

const (
	less = iota
	equal
	greater
	unordered
)

func (r relation) ofUnsigned(a, b, _ uint64) uint64 {
	return uint64(r) >> (truth(a >= b) + truth(a > b)) & 1
}

func (r relation) ofSigned(a, b, _ uint64) uint64 { return r.ofUnsigned(a^1<<63, b^1<<63, 0) }

func (r relation) ofFloats(a, b, _ uint64) uint64 {
	outcome := unordered
	switch x, y := toFloat(a), toFloat(b); {
	case x < y:
		outcome = less
	case x == y:
		outcome = equal
	case x > y:
		outcome = greater
	}
	return uint64(r) >> outcome & 1
}

func init() {
	for i, name := range []string{"eq", "lg", "gt", "ge", "lt", "le"} {
		r := [...]relation{2, 5, 4, 6, 1, 3}[i]
		scalarCompare(sopc, i, "s_cmp_"+name+"_i32", "-ii", r.ofSigned)
		scalarCompare(sopc, i+6, "s_cmp_"+name+"_u32", "-uu", r.ofUnsigned)
		scalarCompare(sopk, i+2, "s_cmpk_"+name+"_i32", "-is", r.ofSigned)
		scalarCompare(sopk, i+8, "s_cmpk_"+name+"_u32", "-ut", r.ofUnsigned)
		if i < 2 {
			scalarCompare(sopc, i+18, "s_cmp_"+name+"_u64", "-qq", r.ofUnsigned)
		}
	}
	for bit := range 2 {
		scalarCompare(sopc, 12+bit, fmt.Sprintf("s_bitcmp%d_b32", bit), "-uu", func(a, b, _ uint64) uint64 { return truth(a>>(b%32)&1 == uint64(bit)) })
		scalarCompare(sopc, 14+bit, fmt.Sprintf("s_bitcmp%d_b64", bit), "-qu", func(a, b, _ uint64) uint64 { return truth(a>>(b%64)&1 == uint64(bit)) })
	}

	for i, width := range []string{"16", "32", "64"} {
		float, signed, unsigned := "hfd"[i:i+1], "sil"[i:i+1], "tuq"[i:i+1]
		for r, name := range []string{"f", "lt", "eq", "le", "gt", "lg", "ge", "o", "u", "nge", "nlg", "ngt", "nle", "neq", "nlt", "tru"} {
			vectorCompare(0x20+0x20*i+r, name+"_f"+width, float+float, relation(r).ofFloats)
		}
		for r, name := range []string{"f", "lt", "eq", "le", "gt", "ne", "ge", "t"} {
			vectorCompare(0xa0+0x20*i+r, name+"_i"+width, signed+signed, relation(r).ofSigned)
			vectorCompare(0xa8+0x20*i+r, name+"_u"+width, unsigned+unsigned, relation(r).ofUnsigned)
		}
	}
	perLane(vopc, 0x10, "v_cmp_class_f32", "muu", isOfClass(32, 23)).with(scalarResult)
	perLane(vopc, 0x12, "v_cmp_class_f64", "mdu", isOfClass(64, 52)).with(scalarResult)
	perLane(vopc, 0x14, "v_cmp_class_f16", "mHu", isOfClass(16, 10)).with(scalarResult)
}

func scalarCompare(f *format, number int, name, signature string, holds function) {
	define(f, number, name, signature, func(w *wave, in *instruction) {
		w.scc = holds(w.scalar(&in.sources[0]), w.scalar(&in.sources[1]), 0)
	})
}

func vectorCompare(number int, suffix, sources string, holds function) {
	perLane(vopc, number, "v_cmp_"+suffix, "m"+sources, holds).with(scalarResult)
	define(vopc, number+0x10, "v_cmpx_"+suffix, "m"+sources, func(w *wave, in *instruction) {
		holds.run(w, in)
		w.setExec(w.scalar(&in.result))
	}).with(scalarResult)
}

// isOfClass tests the bits of a number against a mask of ten classes: the two kinds of NaN, and
// then infinite, normal, subnormal and zero from the most negative to the most positive.
func isOfClass(width, fractionBits uint8) function {
	infinity := lowBits(math.MaxUint64, width-1) >> fractionBits << fractionBits
	return func(x, classes, _ uint64) uint64 {
		magnitude := lowBits(x, width-1)
		if magnitude > infinity {
			return classes >> (x >> (fractionBits - 1) & 1) & 1
		}
		rank := truth(magnitude != 0) + truth(magnitude>>fractionBits != 0) + truth(magnitude == infinity)
		return classes >> choose(6+rank, 5-rank, x>>(width-1)) & 1
	}
}
