package gcn

import (
	"fmt"
	"sync"
)

// An atomic replaces a value in memory with a function of it and of one or two operands.
type atomic struct {
	name   string
	letter byte // of its kind
	update function
}

func increment(old, limit, _ uint64) uint64 { return choose(old+1, 0, truth(old >= limit)) }
func decrement(old, limit, _ uint64) uint64 {
	return choose(old-1, limit, truth(old == 0 || old > limit))
}

func compareAndSwap(old, value, expected uint64) uint64 {
	return choose(old, value, truth(old == expected))
}

func init() {
	for i, suffix := range []string{"", "_x2"} {
		u, s := "uq"[i], "il"[i]
		for j, a := range []atomic{
			{"swap", u, second}, {"cmpswap", u, compareAndSwap}, {"add", u, add}, {"sub", u, subtract},
			{"smin", s, minSigned}, {"umin", u, minUnsigned}, {"smax", s, maxSigned}, {"umax", u, maxUnsigned},
			{"and", u, and}, {"or", u, or}, {"xor", u, xor}, {"inc", u, increment}, {"dec", u, decrement},
		} {
			define(flat, 64+32*i+j, "flat_atomic_"+a.name+suffix, "", a.flat)
		}
	}
	for number, a := range map[int]atomic{
		77: {"global_atomic_add_f32", 'f', addFloats}, 79: {"flat_atomic_add_f64", 'd', addFloats},
		80: {"flat_atomic_min_f64", 'd', minFloats}, 81: {"flat_atomic_max_f64", 'd', maxFloats},
	} {
		define(flat, number, a.name, "", a.flat)
	}

	// Each name has a place for "_rtn" and one for the width.
	for i := range 2 {
		u, s, f := "uq"[i], "il"[i], "fd"[i]
		for number, a := range map[int]atomic{
			0: {"add%s_u%d", u, add}, 1: {"sub%s_u%d", u, subtract}, 2: {"rsub%s_u%d", u, swapped(subtract)},
			3: {"inc%s_u%d", u, increment}, 4: {"dec%s_u%d", u, decrement},
			5: {"min%s_i%d", s, minSigned}, 6: {"max%s_i%d", s, maxSigned}, 7: {"min%s_u%d", u, minUnsigned}, 8: {"max%s_u%d", u, maxUnsigned},
			9: {"and%s_b%d", u, and}, 10: {"or%s_b%d", u, or}, 11: {"xor%s_b%d", u, xor},
			12: {"mskor%s_b%d", u, func(old, mask, value uint64) uint64 { return old&^mask | value }},
			16: {"cmpst%s_b%d", u, func(old, expected, value uint64) uint64 { return compareAndSwap(old, value, expected) }},
			18: {"min%s_f%d", f, minFloats}, 19: {"max%s_f%d", f, maxFloats}, 21 + 7*i: {"add%s_f%d", f, addFloats},
		} {
			define(ds, 64*i+number, "ds_"+fmt.Sprintf(a.name, "", 32<<i), "", a.group(false))
			define(ds, 64*i+number+32, "ds_"+fmt.Sprintf(a.name, "_rtn", 32<<i), "", a.group(true))
		}
		define(ds, 64*i+45, fmt.Sprint("ds_wrxchg_rtn_b", 32<<i), "", atomic{letter: u, update: second}.group(true))
	}
}

func (a atomic) size() uint32 { return uint32(kinds[a.letter].bits / 8) }

// apply takes the first register of each operand, and of the old value if that is wanted.
func (a atomic) apply(w *wave, lane int, memory []byte, operands [2]uint32, returns bool, result uint32) {
	k, wide := kinds[a.letter], a.size() == 8
	var values [2]uint64
	for i, first := range operands {
		// The second operand may be one that the instruction lacks, past the last register.
		low, high := w.vectors[int(first)%len(w.vectors)][lane], w.vectors[int(first+1)%len(w.vectors)][lane]
		values[i] = k.widen(uint64(low) | uint64(high)<<32)
	}
	old := valueOf(memory)
	putValue(memory, k.narrow(a.update(k.widen(old), values[0], values[1])))
	if returns {
		w.vectors[result][lane] = uint32(old)
	}
	if returns && wide {
		w.vectors[result+1][lane] = uint32(old >> 32)
	}
}

// atomics orders the atomic instructions of kernels that run at the same time.
var atomics sync.Mutex

func (a atomic) flat(w *wave, in *instruction) {
	atomics.Lock()
	defer atomics.Unlock()
	operands := [2]uint32{in.dataRegister(8), in.dataRegister(8) + a.size()/4}
	for lane := range w.lanes() {
		a.apply(w, lane, w.flatMemory(in, lane, a.size()), operands, isSet(in.word, 16), in.dataRegister(24))
	}
}

func (a atomic) group(returns bool) func(*wave, *instruction) {
	return func(w *wave, in *instruction) {
		addresses, operands := w.groupAddresses(in), [2]uint32{in.groupRegister(8), in.groupRegister(16)}
		for lane := range w.lanes() {
			memory := within(w.lds, addresses[lane]+bitsOf(in.word, 0, 16), a.size())
			a.apply(w, lane, memory, operands, returns, in.groupRegister(24))
		}
	}
}
