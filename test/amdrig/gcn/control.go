package gcn

import "time"

// Branches, calls, and the state of a wave.
func init() {
	for number, name := range map[int]string{0: "s_nop", 3: "s_wakeup", 12: "s_waitcnt", 15: "s_setprio", 19: "s_icache_inv"} {
		define(sopp, number, name, "", doNothing)
	}
	define(sopp, 1, "s_endpgm", "", func(w *wave, _ *instruction) { w.state = ended })
	define(sopp, 10, "s_barrier", "", func(w *wave, _ *instruction) { w.state = atBarrier })
	define(sopp, 14, "s_sleep", "", func(w *wave, _ *instruction) { w.state = asleep })
	define(sopp, 18, "s_trap", "", func(*wave, *instruction) { panic(stop{ErrTrap}) })

	branch(2, "s_branch", func(*wave) bool { return true })
	branch(4, "s_cbranch_scc0", func(w *wave) bool { return w.scc == 0 })
	branch(5, "s_cbranch_scc1", func(w *wave) bool { return w.scc != 0 })
	branch(6, "s_cbranch_vccz", func(w *wave) bool { return w.vcc() == 0 })
	branch(7, "s_cbranch_vccnz", func(w *wave) bool { return w.vcc() != 0 })
	branch(8, "s_cbranch_execz", func(w *wave) bool { return w.exec() == 0 })
	branch(9, "s_cbranch_execnz", func(w *wave) bool { return w.exec() != 0 })
	define(sop1, 28, "s_getpc_b64", "q", func(w *wave, in *instruction) { w.setScalar(&in.result, w.pc) })
	define(sop1, 29, "s_setpc_b64", "-q", func(w *wave, in *instruction) { w.pc = w.scalar(&in.sources[0]) })
	define(sop1, 30, "s_swappc_b64", "qq", func(w *wave, in *instruction) { w.call(in, w.scalar(&in.sources[0])) })
	define(sopk, 21, "s_call_b64", "q", func(w *wave, in *instruction) { w.call(in, w.branchTarget(in)) })

	for i, op := range logic {
		saveExec(32+i, "s_"+op.name, op.compute)
	}
	saveExec(51, "s_andn1", func(a, exec, _ uint64) uint64 { return ^a & exec })
	saveExec(52, "s_orn1", func(a, exec, _ uint64) uint64 { return ^a | exec })

	define(sopc, 17, "s_set_gpr_idx_on", "-u", func(w *wave, in *instruction) {
		w.indexing = bitsOf(in.word, 8, 4)
		w.scalars[codeM0] = w.scalars[codeM0]&^0xf0ff | w.indexing<<12 | uint32(w.scalar(&in.sources[0]))&0xff
	})
	define(sopp, 28, "s_set_gpr_idx_off", "", func(w *wave, _ *instruction) { w.indexing = 0 })

	define(sopk, 17, "s_getreg_b32", "u", getHardwareRegister)
	define(sopk, 18, "s_setreg_b32", "-u", func(w *wave, in *instruction) { w.setMode(in, w.scalar(&in.sources[0])) })
	define(sopk, 20, "s_setreg_imm32_b32", "", func(w *wave, in *instruction) { w.setMode(in, uint64(in.extra)) }).with(takesLiteral)
	clock(36, "s_memtime", time.Nanosecond)
	clock(37, "s_memrealtime", 10*time.Nanosecond)
}

func (w *wave) branchTarget(in *instruction) uint64 { return w.pc + 4*uint64(int16(in.word)) }

func branch(number int, name string, taken func(*wave) bool) {
	define(sopp, number, name, "", func(w *wave, in *instruction) {
		if taken(w) {
			w.pc = w.branchTarget(in)
		}
	})
}

func (w *wave) call(in *instruction, target uint64) {
	w.setScalar(&in.result, w.pc)
	w.pc = target
}

func saveExec(number int, prefix string, compute function) {
	define(sop1, number, prefix+"_saveexec_b64", "qq", func(w *wave, in *instruction) {
		mask := compute(w.scalar(&in.sources[0]), w.exec(), 0)
		w.setScalar(&in.result, w.exec())
		w.setExec(mask)
		w.scc = truth(mask != 0)
	})
}

const (
	registerMode      = 1
	registerPlace     = 4
	registerApertures = 15

	roundingModes = 0xf // bits of the mode, which are zero for rounding to nearest
)

func hardwareField(in *instruction) (id uint32, field part) {
	return bitsOf(in.word, 0, 6), part{shift: uint8(bitsOf(in.word, 6, 5)), bits: uint8(bitsOf(in.word, 11, 5) + 1), preserve: true}
}

func getHardwareRegister(w *wave, in *instruction) {
	var value uint64
	id, field := hardwareField(in)
	switch id {
	case registerMode:
		value = uint64(w.mode)
	case registerApertures:
		value = GroupAperture>>48<<16 | PrivateAperture>>48
	default:
		w.refuseIf(id != registerPlace, in) // every wave is on the first compute unit
	}
	w.setScalar(&in.result, field.extend(value>>field.shift))
}

func (w *wave) setMode(in *instruction, value uint64) {
	id, field := hardwareField(in)
	w.mode = field.insert(w.mode, value)
	w.refuseIf(id != registerMode || w.mode&roundingModes != 0, in)
}

var powerOn = time.Now()

func clock(number int, name string, tick time.Duration) {
	define(smem, number, name, "", func(w *wave, in *instruction) {
		w.setScalar(&operand{kind: kinds['q'], code: bitsOf(in.word, 6, 7)}, uint64(time.Since(powerOn)/tick))
	})
}
