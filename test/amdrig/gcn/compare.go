package gcn

import (
	"cmp"

	"github.com/sarchlab/mgpusim/v4/amd/insts"
)

// A relation has one bit each for less, equal and greater, as in a vector comparison's opcode.
type relation int

var relations = map[string]relation{"lt": 1, "eq": 2, "le": 3, "gt": 4, "ne": 5, "lg": 5, "ge": 6}

func (r relation) holds(order int) bool { return r>>(order+1)&1 != 0 }

func orderAs[T int32 | uint32 | uint16 | int64 | uint64](a, b uint64) int {
	return cmp.Compare(T(a), T(b))
}

// Integer comparisons. mgpusim has them in some widths and encodings only.
func init() {
	for i, name := range []string{"eq", "lg", "gt", "ge", "lt", "le"} {
		number, r := insts.Opcode(i), relations[name]
		scalarCompare(number, "s_cmp_"+name+"_i32", "011", r, orderAs[int32])
		scalarCompare(number+6, "s_cmp_"+name+"_u32", "011", r, orderAs[uint32])
		if i < 2 {
			scalarCompare(number+18, "s_cmp_"+name+"_u64", "022", r, orderAs[uint64])
		}
		define(insts.SOPK, number+2, "s_cmpk_"+name+"_i32", "1", func(w *wave, in *instruction) {
			w.setCondition(r.holds(orderAs[int32](w.ReadOperand(in.Dst, 0), uint64(int16(in.word)))))
		})
		define(insts.SOPK, number+8, "s_cmpk_"+name+"_u32", "1", func(w *wave, in *instruction) {
			w.setCondition(r.holds(orderAs[uint32](w.ReadOperand(in.Dst, 0), uint64(uint16(in.word)))))
		})
	}
	vectorCompares(0xa8, "u16", "211", orderAs[uint16])
	vectorCompares(0xc0, "i32", "211", orderAs[int32])
	vectorCompares(0xc8, "u32", "211", orderAs[uint32])
	vectorCompares(0xe0, "i64", "222", orderAs[int64])
	vectorCompares(0xe8, "u64", "222", orderAs[uint64])
}

func scalarCompare(number insts.Opcode, name, widths string, r relation, order func(a, b uint64) int) {
	define(insts.SOPC, number, name, widths, func(w *wave, in *instruction) {
		w.setCondition(r.holds(order(w.ReadOperand(in.Src0, 0), w.ReadOperand(in.Src1, 0))))
	})
}

func vectorCompares(first insts.Opcode, suffix, widths string, order func(a, b uint64) int) {
	for _, name := range []string{"lt", "eq", "le", "gt", "ne", "ge"} {
		r := relations[name]
		define(insts.VOPC, first+insts.Opcode(r), "v_cmp_"+name+"_"+suffix, widths, func(w *wave, in *instruction) {
			var mask uint64
			for lane := range w.lanes() {
				if r.holds(order(w.ReadOperand(in.Src0, lane), w.ReadOperand(in.Src1, lane))) {
					mask |= 1 << lane
				}
			}
			w.WriteOperand(in.Dst, 0, mask)
		})
	}
}
