package gcn

import "github.com/sarchlab/mgpusim/v4/amd/insts"

// borrow defines operations with consecutive opcodes that mgpusim's ALU runs correctly.
func borrow(format insts.FormatType, first insts.Opcode, widths string, names ...string) {
	for i, name := range names {
		define(format, first+insts.Opcode(i), name, widths, func(w *wave, _ *instruction) { w.alu.Run(w) })
	}
}

func init() {
	borrow(insts.SOP1, 0, "11", "s_mov_b32")
	borrow(insts.SOP1, 1, "22", "s_mov_b64")
	borrow(insts.SOP1, 8, "11", "s_brev_b32")
	borrow(insts.SOP1, 28, "2", "s_getpc_b64")
	borrow(insts.SOP1, 32, "22", "s_and_saveexec_b64", "s_or_saveexec_b64", "s_xor_saveexec_b64", "s_andn2_saveexec_b64")

	borrow(insts.SOP2, 0, "111", "s_add_u32", "s_sub_u32", "s_add_i32", "s_sub_i32", "s_addc_u32", "s_subb_u32",
		"s_min_i32", "s_min_u32", "s_max_i32", "s_max_u32")
	for i, name := range []string{"s_cselect", "s_and", "s_or", "s_xor", "s_andn2", "s_orn2"} {
		borrow(insts.SOP2, insts.Opcode(10+2*i), "111", name+"_b32")
		borrow(insts.SOP2, insts.Opcode(11+2*i), "222", name+"_b64")
	}
	for i, name := range []string{"s_lshl_b", "s_lshr_b", "s_ashr_i"} {
		borrow(insts.SOP2, insts.Opcode(28+2*i), "111", name+"32")
		borrow(insts.SOP2, insts.Opcode(29+2*i), "221", name+"64")
	}
	borrow(insts.SOP2, 36, "111", "s_mul_i32", "s_bfe_u32")
	borrow(insts.SOP2, 44, "111", "s_mul_hi_u32")

	borrow(insts.SOPK, 15, "1", "s_mulk_i32")
	borrow(insts.SOPP, 0, "", "s_nop")
	borrow(insts.SOPP, 2, "", "s_branch")
	borrow(insts.SOPP, 4, "", "s_cbranch_scc0", "s_cbranch_scc1", "s_cbranch_vccz", "s_cbranch_vccnz",
		"s_cbranch_execz", "s_cbranch_execnz")
	borrow(insts.SOPP, 12, "", "s_waitcnt")

	borrow(insts.VOP1, 1, "11", "v_mov_b32", "v_readfirstlane_b32")
	borrow(insts.VOP1, 4, "21", "v_cvt_f64_i32")
	borrow(insts.VOP1, 5, "11", "v_cvt_f32_i32", "v_cvt_f32_u32", "v_cvt_u32_f32")
	borrow(insts.VOP1, 22, "21", "v_cvt_f64_u32")
	borrow(insts.VOP1, 35, "11", "v_rcp_iflag_f32")
	borrow(insts.VOP1, 43, "11", "v_not_b32", "v_bfrev_b32")

	borrow(insts.VOP2, 1, "111", "v_add_f32", "v_sub_f32")
	borrow(insts.VOP2, 5, "111", "v_mul_f32", "v_mul_i32_i24")
	borrow(insts.VOP2, 8, "111", "v_mul_u32_u24")
	borrow(insts.VOP2, 12, "111", "v_min_i32", "v_max_i32", "v_min_u32", "v_max_u32",
		"v_lshrrev_b32", "v_ashrrev_i32", "v_lshlrev_b32", "v_and_b32", "v_or_b32", "v_xor_b32")
	borrow(insts.VOP2, 52, "111", "v_add_u32", "v_sub_u32", "v_subrev_u32")

	borrow(insts.VOP3a, 456, "1111", "v_bfe_u32")
	borrow(insts.VOP3a, 509, "1111", "v_lshl_add_u32", "v_add_lshl_u32", "v_add3_u32", "v_lshl_or_b32")
	borrow(insts.VOP3a, 640, "222", "v_add_f64", "v_mul_f64")
	borrow(insts.VOP3a, 645, "111", "v_mul_lo_u32", "v_mul_hi_u32")
	borrow(insts.VOP3a, 946, "222", "v_pk_add_f32")
}
