package gcn

import (
	"fmt"
	"sync"

	"github.com/sarchlab/mgpusim/v4/amd/insts"
)

// Loads, stores and atomics. None is mgpusim's, which drops some offsets and checks no bounds.
func init() {
	for i, name := range []string{"dword", "dwordx2", "dwordx4", "dwordx8", "dwordx16"} {
		define(insts.SMEM, insts.Opcode(i), "s_load_"+name, "", scalarLoad(1<<i))
	}

	define(insts.FLAT, 16, "flat_load_ubyte", "", flatLoad(1))
	define(insts.FLAT, 18, "flat_load_ushort", "", flatLoad(2))
	define(insts.FLAT, 24, "flat_store_byte", "", flatStore(1))
	for i, name := range []string{"dword", "dwordx2", "dwordx3", "dwordx4"} {
		define(insts.FLAT, insts.Opcode(20+i), "flat_load_"+name, "", flatLoad(uint64(4+4*i)))
		define(insts.FLAT, insts.Opcode(28+i), "flat_store_"+name, "", flatStore(uint64(4+4*i)))
	}
	define(insts.FLAT, 66, "flat_atomic_add", "", flatAtomic(4, func(old, operand uint64) uint64 { return old + operand }))
	define(insts.FLAT, 98, "flat_atomic_add_x2", "", flatAtomic(8, func(old, operand uint64) uint64 { return old + operand }))
	define(insts.FLAT, 75, "flat_atomic_inc", "", flatAtomic(4, func(old, limit uint64) uint64 {
		if old >= limit {
			return 0
		}
		return old + 1
	}))

	define(insts.MUBUF, 20, "buffer_load_dword", "", stackAccess((*wave).load))
	define(insts.MUBUF, 28, "buffer_store_dword", "", stackAccess((*wave).store))
	for number, name := range map[insts.Opcode]string{40: "buffer_wbl2", 41: "buffer_invl2", 63: "buffer_wbinvl1_vol"} {
		define(insts.MUBUF, number, name, "", func(*wave, *instruction) {}) // there are no caches
	}

	define(insts.DS, 13, "ds_write_b32", "", groupWrite(4, 1))
	define(insts.DS, 14, "ds_write2_b32", "", groupWrite(4, 2))
	define(insts.DS, 30, "ds_write_b8", "", groupWrite(1, 1))
	define(insts.DS, 77, "ds_write_b64", "", groupWrite(8, 1))
	define(insts.DS, 54, "ds_read_b32", "", groupRead(4, 1))
	define(insts.DS, 55, "ds_read2_b32", "", groupRead(4, 2))
	define(insts.DS, 58, "ds_read_u8", "", groupRead(1, 1))
	define(insts.DS, 118, "ds_read_b64", "", groupRead(8, 1))
	define(insts.DS, 63, "ds_bpermute_b32", "", backwardPermute)
}

// load fills a lane of consecutive vector registers from memory, with zeros above a short value.
func (w *wave) load(register uint32, lane int, memory []byte) {
	for ; len(memory) > 0; register++ {
		var word [4]byte
		memory = memory[copy(word[:], memory):]
		w.vectors[register][lane] = le.Uint32(word[:])
	}
}

func (w *wave) store(register uint32, lane int, memory []byte) {
	for ; len(memory) > 0; register++ {
		var word [4]byte
		le.PutUint32(word[:], w.vectors[register][lane])
		memory = memory[copy(memory, word[:]):]
	}
}

func within(segment []byte, offset uint32, size uint64) []byte {
	if uint64(offset)+size > uint64(len(segment)) {
		panic(stop{ErrAperture})
	}
	return segment[offset:][:size]
}

func (w *wave) privateOf(lane int) []byte {
	return w.private[lane*int(w.PrivateBytes):][:w.PrivateBytes]
}

func (w *wave) refuseIf(unmodelled bool, in *instruction) {
	if unmodelled {
		panic(stop{fmt.Errorf("unknown form of %s (%08x %08x)", in.name, in.word, in.extra)})
	}
}

func scalarLoad(words int) func(*wave, *instruction) {
	return func(w *wave, in *instruction) {
		w.refuseIf(bitsOf(in.word, 17, 1) == 0 || bitsOf(in.word, 14, 1) != 0, in) // an offset in a register
		offset := int32(in.extra<<11) >> 11
		memory := w.global(w.scalarPair(2*bitsOf(in.word, 0, 6))+uint64(offset), uint64(4*words))
		for i := range words {
			w.scalars[int(bitsOf(in.word, 6, 7))+i] = le.Uint32(memory[4*i:])
		}
	}
}

// flat returns the memory that one lane of a flat or global instruction names.
func (w *wave) flat(in *instruction, lane int, size uint64) []byte {
	const segmentScratch, segmentGlobal, noBase = 1, 2, 0x7f
	segment, register, base := bitsOf(in.word, 14, 2), bitsOf(in.extra, 0, 8), bitsOf(in.extra, 16, 7)
	w.refuseIf(segment == segmentScratch || bitsOf(in.extra, 23, 1) != 0, in)
	address := uint64(w.vectors[register][lane]) + uint64(int32(in.word<<19)>>19)
	if segment == segmentGlobal && base != noBase {
		address += w.scalarPair(base)
	} else {
		address += uint64(w.vectors[register+1][lane]) << 32
	}
	switch {
	case segment != segmentGlobal && address>>32 == GroupAperture>>32:
		return within(w.lds, uint32(address), size)
	case segment != segmentGlobal && address>>32 == PrivateAperture>>32:
		return within(w.privateOf(lane), uint32(address), size)
	}
	return w.global(address, size)
}

func flatLoad(size uint64) func(*wave, *instruction) {
	return func(w *wave, in *instruction) {
		for lane := range w.lanes() {
			w.load(bitsOf(in.extra, 24, 8), lane, w.flat(in, lane, size))
		}
	}
}

func flatStore(size uint64) func(*wave, *instruction) {
	return func(w *wave, in *instruction) {
		for lane := range w.lanes() {
			w.store(bitsOf(in.extra, 8, 8), lane, w.flat(in, lane, size))
		}
	}
}

// atomics orders the atomic instructions of kernels that run at the same time.
var atomics sync.Mutex

func flatAtomic(size uint64, update func(old, operand uint64) uint64) func(*wave, *instruction) {
	return func(w *wave, in *instruction) {
		atomics.Lock()
		defer atomics.Unlock()
		for lane := range w.lanes() {
			var old, operand [8]byte
			memory := w.flat(in, lane, size)
			copy(old[:], memory)
			w.store(bitsOf(in.extra, 8, 8), lane, operand[:size])
			copy(memory, le.AppendUint64(nil, update(le.Uint64(old[:]), le.Uint64(operand[:]))))
			if returns := bitsOf(in.word, 16, 1) != 0; returns {
				w.load(bitsOf(in.extra, 24, 8), lane, old[:size])
			}
		}
	}
}

// stackAccess defines a buffer instruction on the private segment, the only buffer that clang's
// code uses. Its scalar offset counts the bytes of a whole wave, and the others those of a lane.
func stackAccess(move func(w *wave, register uint32, lane int, memory []byte)) func(*wave, *instruction) {
	return func(w *wave, in *instruction) {
		w.refuseIf(w.scalarPair(4*bitsOf(in.extra, 16, 5)) != 0 || bitsOf(in.word, 13, 1)|bitsOf(in.extra, 23, 1) != 0, in)
		frame := uint32(w.ReadOperand(&insts.Operand{Code: int(bitsOf(in.extra, 24, 8)), RegCount: 1}, 0)) / waveSize
		for lane := range w.lanes() {
			offset := frame + bitsOf(in.word, 0, 12)
			if bitsOf(in.word, 12, 1) != 0 {
				offset += w.vectors[bitsOf(in.extra, 0, 8)][lane]
			}
			move(w, bitsOf(in.extra, 8, 8), lane, within(w.privateOf(lane), offset, 4))
		}
	}
}

// group returns the LDS of each part of an access. An access of two parts counts offsets in elements.
func (w *wave) group(in *instruction, lane int, size, parts uint32) [2][]byte {
	w.refuseIf(bitsOf(in.word, 16, 1)|bitsOf(in.word, 25, 1) != 0, in) // GDS, or accumulation registers
	address := w.vectors[bitsOf(in.extra, 0, 8)][lane]
	if parts == 1 {
		return [2][]byte{within(w.lds, address+bitsOf(in.word, 0, 16), uint64(size))}
	}
	return [2][]byte{
		within(w.lds, address+size*bitsOf(in.word, 0, 8), uint64(size)),
		within(w.lds, address+size*bitsOf(in.word, 8, 8), uint64(size)),
	}
}

func groupWrite(size, parts uint32) func(*wave, *instruction) {
	return func(w *wave, in *instruction) {
		for lane := range w.lanes() {
			for part, memory := range w.group(in, lane, size, parts) {
				w.store(bitsOf(in.extra, 8+8*part, 8), lane, memory)
			}
		}
	}
}

func groupRead(size, parts uint32) func(*wave, *instruction) {
	return func(w *wave, in *instruction) {
		for lane := range w.lanes() {
			for part, memory := range w.group(in, lane, size, parts) {
				w.load(bitsOf(in.extra, 24, 8)+uint32(part)*size/4, lane, memory)
			}
		}
	}
}

// backwardPermute gives each lane the value of the lane that it names, or zero if that one is off.
func backwardPermute(w *wave, in *instruction) {
	var values [waveSize]uint32
	for lane := range w.lanes() {
		values[lane] = w.vectors[bitsOf(in.extra, 8, 8)][lane]
	}
	for lane := range w.lanes() {
		source := (w.vectors[bitsOf(in.extra, 0, 8)][lane] + bitsOf(in.word, 0, 16)) / 4 % waveSize
		w.vectors[bitsOf(in.extra, 24, 8)][lane] = values[source]
	}
}
