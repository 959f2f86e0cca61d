package gcn

import (
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

func llvmMC(t *testing.T, input, mode string) string {
	t.Helper()
	command := exec.Command("llvm-mc-19", "-triple=amdgcn", "-mcpu=gfx90a", mode)
	command.Stdin = strings.NewReader(input)
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("llvm-mc-19: %v\n%s", err, output)
	}
	return string(output)
}

func TestOpcodesHaveLLVMsNames(t *testing.T) {
	// The shortest operands that make each kind of instruction valid.
	operands := map[string][2]uint32{
		"v_readfirstlane_b32": {256}, "v_swap_b32": {256}, "v_accvgpr_mov_b32": {256}, "v_readlane_b32": {0, 256},
		"v_accvgpr_read_b32": {0, 256 | 3<<27}, "v_accvgpr_write_b32": {0, 3 << 27}, "global_atomic_add_f32": {2 << 14},
	}
	var input strings.Builder
	var names []string
	for code, op := range operations {
		words, size := operands[op.name], code.format.size
		words[0] |= code.format.prefix | uint32(code.number)<<code.format.opcodeAt
		if code.number >= firstPacked {
			words[0] |= 1 << 14
		}
		if op.has(takesLiteral | literalFactor | literalAddend) {
			size = 8
		}
		for _, b := range le.AppendUint32(le.AppendUint32(nil, words[0]), words[1])[:size] {
			fmt.Fprintf(&input, "%#x ", b)
		}
		input.WriteString("\n")
		names = append(names, op.name)
	}
	output := llvmMC(t, input.String(), "--disassemble")
	lines := regexp.MustCompile(`(?m)^\t(\w+?)(_e32)?( |$)`).FindAllStringSubmatch(output, -1)
	if len(lines) != len(names) {
		t.Fatalf("LLVM decoded %d of %d operations:\n%s", len(lines), len(names), output)
	}
	for i, name := range names {
		if lines[i][1] != name {
			t.Errorf("%s is %s to LLVM", name, lines[i][1])
		}
	}
}

// testMemory starts at address 0x1000.
type testMemory []byte

func (m testMemory) At(address, size uint64) []byte {
	if address < 0x1000 || address+size > 0x1000+uint64(len(m)) {
		return nil
	}
	return m[address-0x1000:][:size]
}

// run executes assembly on a group of two waves, and returns what each lane left in v1.
func run(t *testing.T, assembly string) (result [128]uint32, err error) {
	t.Helper()
	const prologue = "s_mov_b64 s[0:1], 0; v_lshlrev_b32 v9, 2, v0; "
	const epilogue = "; s_mov_b64 exec, -1; s_mov_b64 s[8:9], 0x1000; global_store_dword v9, v1, s[8:9] offset:64; s_endpgm; s_nop 0"
	memory := make(testMemory, 1024)
	le.PutUint64(memory[16:], 1024)
	listing := llvmMC(t, strings.ReplaceAll(prologue+assembly+epilogue, "; ", "\n"), "--show-encoding")
	for _, match := range regexp.MustCompile(`[\[,]0x(\w\w)\b`).FindAllStringSubmatch(listing, -1) {
		b, _ := strconv.ParseUint(match[1], 16, 8)
		memory = append(memory, byte(b))
	}
	d := Dispatch{
		Descriptor: 0x1000, GridSize: 128, GroupSize: 128, GroupBytes: 1024, PrivateBytes: 16,
		Memory: memory, Stopped: func() bool { return false },
	}
	err = d.Run()
	for lane := range result {
		result[lane] = le.Uint32(memory[64+4*lane:])
	}
	return result, err
}

func TestInstructionsGiveTheDocumentedResult(t *testing.T) {
	const add = "v_add_u32 v1, v1, v1 "
	const dppScan = add + "row_shr:1 bound_ctrl:1; " + add + "row_shr:2; " + add + "row_shr:4; " + add + "row_shr:8; " +
		add + "row_bcast:15 row_mask:0xa; " + add + "row_bcast:31 row_mask:0xc"
	for _, c := range []struct {
		name, assembly string
		want           func(item uint32) uint32
	}{
		{"movk extends its sign", "s_movk_i32 s2, 0xfff0; v_mov_b32 v1, s2", func(uint32) uint32 { return 0xfffffff0 }},
		{"abs sets SCC for any nonzero result", "s_abs_i32 s2, 5; s_cselect_b32 s2, 1, 0; v_mov_b32 v1, s2", func(uint32) uint32 { return 1 }},
		{"a negative constant has 32 bits", "v_add_co_u32 v1, vcc, -1, v0; v_addc_co_u32 v1, vcc, 0, 0, vcc", func(i uint32) uint32 { return min(i, 1) }},
		{"a borrow reaches its own mask", "v_sub_co_u32 v1, s[4:5], v0, 7; v_cndmask_b32 v1, 0, 1, s[4:5]", func(i uint32) uint32 { return (i - 7) >> 31 }},
		{"a constant widens to a double", "v_cvt_f64_i32 v[0:1], 0; v_add_f64 v[0:1], v[0:1], -2.0", func(uint32) uint32 { return 0xc0000000 }},
		{"a 64-bit comparison sees the high half", "v_mov_b32 v2, 0; v_mov_b32 v3, v0; v_cmp_lt_u64 vcc, 1, v[2:3]; v_cndmask_b32 v1, 0, 1, vcc", func(i uint32) uint32 { return min(i, 1) }},
		{"mbcnt numbers the lanes", "v_mbcnt_lo_u32_b32 v1, -1, 0; v_mbcnt_hi_u32_b32 v1, -1, v1", func(i uint32) uint32 { return i % 64 }},
		{"bpermute reads another lane", "ds_bpermute_b32 v1, v9, v0 offset:4", func(i uint32) uint32 { return i&64 | (i+1)%64 }},
		{"a barrier orders two waves", "ds_write_b32 v9, v0; s_barrier; v_xor_b32 v2, 256, v9; ds_read_b32 v1, v2", func(i uint32) uint32 { return i ^ 64 }},
		{"a wide LDS read keeps its offset", "v_lshlrev_b32 v2, 3, v0; ds_write_b32 v2, v0 offset:4; v_add_u32 v2, -8, v2; ds_read_b64 v[0:1], v2 offset:8", func(i uint32) uint32 { return i }},
		{"a flat address reaches the stack", "s_mov_b32 s4, 0x100; buffer_store_dword v0, off, s[0:3], s4 offset:4; s_mov_b64 s[4:5], src_private_base; v_mov_b32 v2, 8; v_mov_b32 v3, s5; flat_load_dword v1, v[2:3]", func(i uint32) uint32 { return i }},
		{"permute writes to another lane", "ds_permute_b32 v1, v9, v0 offset:4", func(i uint32) uint32 { return i&64 | (i-1)%64 }},
		{"swizzle swaps lanes", "ds_swizzle_b32 v1, v0 offset:swizzle(SWAP,4)", func(i uint32) uint32 { return i ^ 4 }},
		{"DPP permutes a quad", "v_mov_b32 v1, v0 quad_perm:[3,2,1,0]", func(i uint32) uint32 { return i ^ 3 }},
		{"DPP skips a lane that has no source", "v_mov_b32 v1, v0; v_mov_b32 v1, v0 row_shr:1", func(i uint32) uint32 { return i - min(i%16, 1) }},
		{"DPP sums a wave", "v_mov_b32 v1, 1; " + dppScan, func(i uint32) uint32 { return i%64 + 1 }},
		{"SDWA keeps the rest of its result", "v_mov_b32 v1, -1; v_add_u32_sdwa v1, v0, v0 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE", func(i uint32) uint32 { return 0xffff00ff | i<<9 }},
		{"a float is scaled and then clamped", "v_cvt_f32_u32 v1, v0; v_mul_f32 v1, -|v1|, -0.5 clamp mul:2", func(i uint32) uint32 { return min(i, 1) * 0x3f800000 }},
		{"a literal is the high half of a double", "v_floor_f64 v[0:1], 0x40250000", func(uint32) uint32 { return 0x40240000 }},
		{"a packed result may replace its source", "v_mov_b32 v1, v0; v_pk_add_u16 v1, v1, 1 op_sel:[1,0] op_sel_hi:[0,0]", func(i uint32) uint32 { return (i+1)<<16 | 1 }},
		{"a mixed multiply-add keeps the other half", "v_mov_b32 v1, 0x40000007; v_fma_mixhi_f16 v1, v1, 2.0, -|1.0| op_sel:[1,0,0] op_sel_hi:[1,0,0]", func(uint32) uint32 { return 0x42000007 }},
		{"cmpx turns lanes off", "v_mov_b32 v1, 0; v_cmpx_gt_u32 vcc, 5, v0; v_mov_b32 v1, 1", func(i uint32) uint32 { return (i - 5) >> 31 }},
		{"an accumulation register reaches memory", "v_accvgpr_write_b32 a3, v0; scratch_store_dword off, a3, s0 offset:8; buffer_load_ubyte a4, off, s[0:3], 0 offset:8; v_accvgpr_read_b32 v1, a4", func(i uint32) uint32 { return i }},
		{"a d16 load extends a byte to a half", "v_not_b32 v2, v0; ds_write_b8 v9, v2; ds_read_i8_d16_hi v1, v9", func(i uint32) uint32 { return ^i << 16 }},
		{"an atomic decrement wraps", "v_mov_b32 v2, 0; ds_write_b32 v9, v2; ds_dec_u32 v9, v0; ds_read_b32 v1, v9", func(i uint32) uint32 { return i }},
		{"a sleeping wave lets the next one run", "v_mov_b32 v2, 0; ds_write_b32 v2, v0; s_sleep 1; ds_read_b32 v1, v2", func(uint32) uint32 { return 127 }},
		{"getreg finds the LDS aperture", "s_getreg_b32 s2, hwreg(HW_REG_SH_MEM_BASES, 16, 16); v_mov_b32 v1, s2", func(uint32) uint32 { return GroupAperture >> 48 }},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, err := run(t, c.assembly)
			if err != nil {
				t.Fatal(err)
			}
			for item, value := range got {
				if want := c.want(uint32(item)); value != want {
					t.Fatalf("item %d has %#x, want %#x", item, value, want)
				}
			}
		})
	}
}

func TestBadCodeStopsTheKernel(t *testing.T) {
	for assembly, want := range map[string]string{
		"v_cubeid_f32 v1, v0, v0, v0":                    "unknown instruction",
		"v_pk_add_u16 v1, v0, v0 neg_lo:[1,0]":           "unknown modifier",
		"v_mov_b32 v1, src_pops_exiting_wave_id":         "unknown operand",
		"s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 1": "unknown form",
		"s_trap 2":                       ErrTrap.Error(),
		"ds_read_b32 v1, v9 offset:1000": ErrAperture.Error(),
		"buffer_load_dword v1, off, s[0:3], 0 offset:16": ErrAperture.Error(),
	} {
		if _, err := run(t, assembly); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s ended with %v, want %s", assembly, err, want)
		}
	}
	var fault *Fault
	if _, err := run(t, "global_load_dword v1, v9, s[0:1] offset:12"); !errors.As(err, &fault) || fault.Address != 12 {
		t.Errorf("a load from address 12 ended with %v", err)
	}
}
