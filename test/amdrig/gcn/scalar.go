package gcn

import (
	"math/bits"

	"github.com/sarchlab/mgpusim/v4/amd/insts"
)

// The scalar operations that mgpusim lacks or gets wrong.
func init() {
	define(insts.SOPP, 1, "s_endpgm", "", func(w *wave, _ *instruction) { w.state = ended })
	define(insts.SOPP, 10, "s_barrier", "", func(w *wave, _ *instruction) { w.state = atBarrier })
	define(insts.SOPP, 14, "s_sleep", "", func(*wave, *instruction) {})
	define(insts.SOPP, 18, "s_trap", "", func(*wave, *instruction) { panic(stop{ErrTrap}) })

	define(insts.SOP1, 29, "s_setpc_b64", "02", func(w *wave, in *instruction) { w.pc = w.ReadOperand(in.Src0, 0) })
	define(insts.SOP1, 30, "s_swappc_b64", "22", func(w *wave, in *instruction) {
		target := w.ReadOperand(in.Src0, 0)
		w.WriteOperand(in.Dst, 0, w.pc)
		w.pc = target
	})
	scalarUnary(4, "s_not_b32", "11", func(x uint64) uint32 { return ^uint32(x) })
	scalarUnary(13, "s_bcnt1_i32_b64", "12", func(x uint64) uint32 { return uint32(bits.OnesCount64(x)) })
	scalarUnary(48, "s_abs_i32", "11", func(x uint64) uint32 { return uint32(max(int32(x), -int32(x))) })

	define(insts.SOP2, 40, "s_bfe_i64", "221", func(w *wave, in *instruction) {
		field := uint32(w.ReadOperand(in.Src1, 0))
		unused := 64 - min(bitsOf(field, 16, 7), 64)
		result := int64(w.ReadOperand(in.Src0, 0)) >> bitsOf(field, 0, 6) << unused >> unused
		w.WriteOperand(in.Dst, 0, uint64(result))
		w.setCondition(result != 0)
	})

	define(insts.SOPK, 0, "s_movk_i32", "1", func(w *wave, in *instruction) {
		w.WriteOperand(in.Dst, 0, uint64(int16(in.word)))
	})
	define(insts.SOPK, 14, "s_addk_i32", "1", func(w *wave, in *instruction) {
		sum := int64(int32(w.ReadOperand(in.Dst, 0))) + int64(int16(in.word))
		w.WriteOperand(in.Dst, 0, uint64(sum))
		w.setCondition(sum != int64(int32(sum)))
	})
}

// scalarUnary defines an operation that sets SCC when its result is not zero.
func scalarUnary(number insts.Opcode, name, widths string, compute func(uint64) uint32) {
	define(insts.SOP1, number, name, widths, func(w *wave, in *instruction) {
		result := compute(w.ReadOperand(in.Src0, 0))
		w.WriteOperand(in.Dst, 0, uint64(result))
		w.setCondition(result != 0)
	})
}
