package gcn

import "math/bits"

// A batch holds the widened operands of one vector instruction. It spans the lanes from the first
// to the last that is on, so that the loops over it test nothing and a lone lane stays cheap.
type batch struct {
	lanes        uint64
	first, count int
	sources      [3][waveSize]uint64
	results      [2][waveSize]uint64 // the second is for carries, or the high half of a packed result
}

// A function computes one lane's result from its widened sources.
type function func(a, b, c uint64) uint64

// gather reads an instruction's sources. If no lane is on, it reads one that nothing will keep.
func (w *wave) gather(in *instruction) *batch {
	b := &w.batch
	b.lanes = w.exec()
	b.first = bits.TrailingZeros64(b.lanes) % waveSize
	b.count = max(bits.Len64(b.lanes)-b.first, 1)
	if in.shuffle != nil {
		b.first, b.count = 0, waveSize
	}
	for i := range len(in.signature) - 1 {
		w.read(&in.sources[i], b.first, b.sources[i][:b.count])
	}
	if in.shuffle != nil {
		b.lanes = in.shuffle.apply(&b.sources[0], b.lanes)
	}
	return b
}

func (b *batch) compute(f function, results *[waveSize]uint64) {
	for i := range results[:b.count] {
		results[i] = f(b.sources[0][i], b.sources[1][i], b.sources[2][i])
	}
}

// scatter applies an instruction's output modifiers and writes its result.
func (w *wave) scatter(in *instruction, results *[waveSize]uint64) {
	values := results[:w.batch.count]
	if in.scale != 0 {
		for i, x := range values {
			values[i] = fromFloat(toFloat(x) * [...]float64{1, 2, 4, 0.5}[in.scale])
		}
	}
	if in.clamp {
		for i, x := range values {
			values[i] = in.result.clamp(x)
		}
	}
	w.write(&in.result, w.batch.lanes, w.batch.first, values)
}

func (f function) run(w *wave, in *instruction) {
	b := w.gather(in)
	b.compute(f, &b.results[0])
	if in.high != nil { // before the low half overwrites a source
		w.gather(in.high).compute(f, &b.results[1])
		w.scatter(in.high, &b.results[1])
	}
	w.scatter(in, &b.results[0])
}

func perLane(f *format, number int, name, signature string, compute function) *operation {
	return define(f, number, name, signature, compute.run)
}

// withCarry defines an operation that also writes each lane's carry into a mask.
func withCarry(f *format, number int, name, signature string, compute func(a, b, c uint64) (result, carry uint64)) {
	define(f, number, name, signature, func(w *wave, in *instruction) {
		b := w.gather(in)
		for i := range b.count {
			b.results[0][i], b.results[1][i] = compute(b.sources[0][i], b.sources[1][i], b.sources[2][i])
		}
		w.scatter(in, &b.results[0])
		w.write(&in.carry, b.lanes, b.first, b.results[1][:b.count])
	}).with(carries)
}

// withLane defines an operation whose result depends on which lane computes it.
func withLane(f *format, number int, name, signature string, compute func(w *wave, lane int, a, b, c uint64) uint64) {
	define(f, number, name, signature, func(w *wave, in *instruction) {
		b := w.gather(in)
		for i := range b.count {
			b.results[0][i] = compute(w, b.first+i, b.sources[0][i], b.sources[1][i], b.sources[2][i])
		}
		w.scatter(in, &b.results[0])
	})
}
