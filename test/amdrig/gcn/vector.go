package gcn

import (
	"math"
	"math/bits"

	"github.com/sarchlab/mgpusim/v4/amd/insts"
)

// sources are one lane's inputs.
type sources struct {
	a, b, c uint64
	lane    int
}

// bit is the lane's own bit of a mask in the third source.
func (s sources) bit() uint64 { return s.c >> s.lane & 1 }

func (w *wave) sources(in *instruction, lane int) sources {
	s := sources{a: w.ReadOperand(in.Src0, lane), lane: lane}
	if in.Src1 != nil {
		s.b = w.ReadOperand(in.Src1, lane)
	}
	if in.Src2 != nil {
		s.c = w.ReadOperand(in.Src2, lane)
	}
	return s
}

func perLane(format insts.FormatType, number insts.Opcode, name, widths string, compute func(sources) uint64) {
	define(format, number, name, widths, func(w *wave, in *instruction) {
		for lane := range w.lanes() {
			w.WriteOperand(in.Dst, lane, compute(w.sources(in, lane)))
		}
	})
}

// withCarry defines an operation that also writes each lane's carry into a mask.
func withCarry(format insts.FormatType, number insts.Opcode, name, widths string, compute func(sources) (result, carry uint64)) {
	define(format, number, name, widths, func(w *wave, in *instruction) {
		var carries uint64
		for lane := range w.lanes() {
			result, carry := compute(w.sources(in, lane))
			w.WriteOperand(in.Dst, lane, result)
			carries |= carry << lane
		}
		w.WriteOperand(in.SDst, 0, carries)
	})
}

func carry32(result uint64) (uint64, uint64) { return result, result >> 32 & 1 }
func ones(x uint64) uint64                   { return uint64(bits.OnesCount64(x)) }
func float(x uint64) float64                 { return float64(math.Float32frombits(uint32(x))) }

// The vector operations that mgpusim lacks or gets wrong.
func init() {
	withCarry(insts.VOP2, 25, "v_add_co_u32", "111", func(s sources) (uint64, uint64) { return carry32(s.a + s.b) })
	withCarry(insts.VOP2, 26, "v_sub_co_u32", "111", func(s sources) (uint64, uint64) { return carry32(s.a - s.b) })
	withCarry(insts.VOP2, 28, "v_addc_co_u32", "1112", func(s sources) (uint64, uint64) { return carry32(s.a + s.b + s.bit()) })
	withCarry(insts.VOP2, 29, "v_subb_co_u32", "1112", func(s sources) (uint64, uint64) { return carry32(s.a - s.b - s.bit()) })
	withCarry(insts.VOP3a, 488, "v_mad_u64_u32", "2112", func(s sources) (uint64, uint64) { return bits.Add64(s.a*s.b, s.c, 0) })

	perLane(insts.VOP1, 46, "v_ffbl_b32", "11", func(s sources) uint64 {
		if s.a == 0 {
			return math.MaxUint32
		}
		return uint64(bits.TrailingZeros64(s.a))
	})
	perLane(insts.VOP2, 0, "v_cndmask_b32", "1112", func(s sources) uint64 { return [2]uint64{s.a, s.b}[s.bit()] })
	perLane(insts.VOP2, 49, "v_min_u16", "111", func(s sources) uint64 { return uint64(min(uint16(s.a), uint16(s.b))) })
	perLane(insts.VOP3a, 451, "v_mad_u32_u24", "1111", func(s sources) uint64 { return (s.a&0xffffff)*(s.b&0xffffff) + s.c })
	perLane(insts.VOP3a, 647, "v_mul_hi_i32", "111", func(s sources) uint64 { return uint64(int64(int32(s.a)) * int64(int32(s.b)) >> 32) })
	perLane(insts.VOP3a, 651, "v_bcnt_u32_b32", "111", func(s sources) uint64 { return ones(s.a) + s.b })
	perLane(insts.VOP3a, 652, "v_mbcnt_lo_u32_b32", "111", func(s sources) uint64 { return ones(s.a&(1<<s.lane-1)) + s.b })
	perLane(insts.VOP3a, 653, "v_mbcnt_hi_u32_b32", "111", func(s sources) uint64 { return ones(s.a<<32&(1<<s.lane-1)) + s.b })
	perLane(insts.VOP3a, 655, "v_lshlrev_b64", "212", func(s sources) uint64 { return s.b << (s.a & 63) })
	perLane(insts.VOP3a, 656, "v_lshrrev_b64", "212", func(s sources) uint64 { return s.b >> (s.a & 63) })
	perLane(insts.VOP3a, 657, "v_ashrrev_i64", "212", func(s sources) uint64 { return uint64(int64(s.b) >> (s.a & 63)) })

	define(insts.VOP2, 59, "v_fmac_f32", "111", func(w *wave, in *instruction) {
		for lane := range w.lanes() {
			s := w.sources(in, lane)
			sum := math.FMA(float(s.a), float(s.b), float(w.ReadOperand(in.Dst, lane)))
			w.WriteOperand(in.Dst, lane, uint64(math.Float32bits(float32(sum))))
		}
	})
	define(insts.VOP3a, 947, "v_pk_mov_b32", "222", func(w *wave, in *instruction) {
		for lane := range w.lanes() {
			s := w.sources(in, lane)
			low, high := uint32(s.a>>(in.OpSel&1*32)), s.b>>(in.OpSel&2*16)
			w.WriteOperand(in.Dst, lane, uint64(low)|high<<32)
		}
	})

	// Moves between lanes and register files. The first two ignore EXEC.
	define(insts.VOP3a, 649, "v_readlane_b32", "111", func(w *wave, in *instruction) {
		w.WriteOperand(in.Dst, 0, w.ReadOperand(in.Src0, int(w.ReadOperand(in.Src1, 0)%waveSize)))
	})
	define(insts.VOP3a, 650, "v_writelane_b32", "111", func(w *wave, in *instruction) {
		w.WriteOperand(in.Dst, int(w.ReadOperand(in.Src1, 0)%waveSize), w.ReadOperand(in.Src0, 0))
	})
	define(insts.VOP3a, 984, "v_accvgpr_read_b32", "11", func(w *wave, in *instruction) {
		for lane := range w.lanes() {
			w.WriteOperand(in.Dst, lane, uint64(*w.register(in.Src0.Code-firstVector+firstAccumulator, lane)))
		}
	})
	define(insts.VOP3a, 985, "v_accvgpr_write_b32", "11", func(w *wave, in *instruction) {
		for lane := range w.lanes() {
			*w.register(in.Dst.Code-firstVector+firstAccumulator, lane) = uint32(w.ReadOperand(in.Src0, lane))
		}
	})
}
