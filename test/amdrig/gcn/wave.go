package gcn

import (
	"bytes"
	"fmt"
	"iter"
	"math/bits"
)

type waveState int

const (
	running waveState = iota
	asleep            // for the rest of its turn
	atBarrier
	ended
	waveStates
)

type register [waveSize]uint32

// A wave is 64 lanes in lockstep.
type wave struct {
	*kernel
	state    waveState
	pc       uint64
	scc      uint64
	mode     uint32
	indexing uint32      // a bit for each of three sources and the result that M0 is added to
	scalars  [128]uint32 // indexed by operand code, so VCC and EXEC are among them
	vectors  [512]register
	private  [waveSize][]byte
}

func newWave(k *kernel) *wave {
	w := &wave{kernel: k}
	// An odd number of cache lines, or the lanes' copies of a variable would evict each other on the host.
	stride := (int(k.PrivateBytes)+63)&^63 | 64
	private := bytes.Repeat([]byte{poison}, stride*waveSize)
	for lane := range w.private {
		w.private[lane] = private[lane*stride:][:k.PrivateBytes]
	}
	for i := range w.scalars {
		w.scalars[i] = poison * 0x01010101
	}
	return w
}

// takeTurn runs the wave until it waits, ends or has used its time slice.
func (w *wave) takeTurn() {
	if w.state != running {
		return
	}
	in := w.fetch()
	for left := timeSlice; ; left-- {
		after := in.address + in.size
		w.pc = after
		if w.indexing != 0 {
			in.run(w, w.indexed(in))
		} else {
			in.run(w, in)
		}
		if w.state != running || left == 0 {
			break
		}
		next := &in.successors[truth(w.pc != after)]
		if *next == nil || (*next).address != w.pc {
			*next = w.fetch()
		}
		in = *next
	}
	if w.state == asleep {
		w.state = running
	}
}

func (w *wave) fetch() *instruction {
	in := w.code[w.pc]
	if in == nil {
		code := w.global(w.pc, 8)
		var err error
		if in, err = decode(le.Uint32(code), le.Uint32(code[4:])); err != nil {
			panic(stop{err})
		}
		in.address, w.code[w.pc] = w.pc, in
	}
	return in
}

// indexed returns an instruction as it is between s_set_gpr_idx_on and s_set_gpr_idx_off.
func (w *wave) indexed(original *instruction) *instruction {
	in := *original
	for i, o := range []*operand{&in.sources[0], &in.sources[1], &in.sources[2], &in.result} {
		if w.indexing>>i&1 == 0 || !o.isVector() {
			continue
		}
		// A program may compute an index that is out of range, as long as it ignores the value.
		if code := o.code + w.scalars[codeM0]&0xff; code < firstAccumulator {
			o.code = code
		}
	}
	return &in
}

func (w *wave) refuseIf(unmodelled bool, in *instruction) {
	if unmodelled {
		panic(stop{fmt.Errorf("unknown form of %s (%08x %08x)", in.name, in.word, in.extra)})
	}
}

func lanesOf(mask uint64) iter.Seq[int] {
	return func(yield func(int) bool) {
		for mask != 0 && yield(bits.TrailingZeros64(mask)&(waveSize-1)) {
			mask &= mask - 1
		}
	}
}

// lanes yields the lanes that EXEC enables.
func (w *wave) lanes() iter.Seq[int] { return lanesOf(w.exec()) }

func (w *wave) scalarPair(code uint32) uint64 {
	return uint64(w.scalars[code]) | uint64(w.scalars[code+1])<<32
}

func (w *wave) vcc() uint64  { return w.scalarPair(codeVCC) }
func (w *wave) exec() uint64 { return w.scalarPair(codeEXEC) }

func (w *wave) setExec(mask uint64) {
	w.scalars[codeEXEC], w.scalars[codeEXEC+1] = uint32(mask), uint32(mask>>32)
}
