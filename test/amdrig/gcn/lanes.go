package gcn

import "math/bits"

// Moves between registers and between lanes.
func init() {
	define(vop1, 0, "v_nop", "-", doNothing)
	perLane(vop1, 1, "v_mov_b32", "uu", identity).with(copies)
	perLane(vop3, 947, "v_pk_mov_b32", "uuu", identity).with(packed)
	define(vop1, 82, "v_accvgpr_mov_b32", "aa", copyRegister)
	define(vop3, 984, "v_accvgpr_read_b32", "ua", copyRegister)
	define(vop3, 985, "v_accvgpr_write_b32", "au", copyRegister)
	define(vop1, 81, "v_swap_b32", "uu", func(w *wave, in *instruction) {
		a, b := w.register(&in.result), w.register(&in.sources[0])
		for lane := range w.lanes() {
			a[lane], b[lane] = b[lane], a[lane]
		}
	})

	define(vop1, 2, "v_readfirstlane_b32", "uu", func(w *wave, in *instruction) {
		w.readLane(in, uint64(bits.TrailingZeros64(w.exec())))
	}).with(scalarResult)
	define(vop3, 649, "v_readlane_b32", "uuu", func(w *wave, in *instruction) {
		w.readLane(in, w.uniform(&in.sources[1]))
	}).with(scalarResult)
	define(vop3, 650, "v_writelane_b32", "uuu", func(w *wave, in *instruction) {
		w.register(&in.result)[w.uniform(&in.sources[1])%waveSize] = uint32(w.uniform(&in.sources[0]))
	})
	withLane(vop3, 652, "v_mbcnt_lo_u32_b32", "uuu", func(_ *wave, lane int, a, b, _ uint64) uint64 { return ones(a&(1<<lane-1)) + b })
	withLane(vop3, 653, "v_mbcnt_hi_u32_b32", "uuu", func(_ *wave, lane int, a, b, _ uint64) uint64 { return ones(a<<32&(1<<lane-1)) + b })

	define(ds, 61, "ds_swizzle_b32", "", swizzle)
	define(ds, 62, "ds_permute_b32", "", func(w *wave, in *instruction) {
		var values register
		for lane := range w.lanes() {
			values[w.namedLane(in, lane)] = w.vectors[in.groupRegister(8)][lane]
		}
		w.pull(in, &values, allLanes, func(lane int) int { return lane })
	})
	define(ds, 63, "ds_bpermute_b32", "", func(w *wave, in *instruction) {
		w.pull(in, &w.vectors[in.groupRegister(8)], w.exec(), func(lane int) int { return w.namedLane(in, lane) })
	})
}

func copyRegister(w *wave, in *instruction) {
	source, result := &in.sources[0], w.register(&in.result)
	switch {
	case !source.isVector():
		value := uint32(w.uniform(source))
		for lane := range w.lanes() {
			result[lane] = value
		}
	case w.exec() == allLanes:
		*result = *w.register(source)
	default:
		values := w.register(source)
		for lane := range w.lanes() {
			result[lane] = values[lane]
		}
	}
}

func (w *wave) readLane(in *instruction, lane uint64) {
	w.refuseIf(!in.sources[0].isVector(), in)
	w.scalars[in.result.code] = w.register(&in.sources[0])[lane%waveSize]
}

func (w *wave) namedLane(in *instruction, lane int) int {
	return int((w.vectors[bitsOf(in.extra, 0, 8)][lane] + bitsOf(in.word, 0, 16)) / 4 % waveSize)
}

// pull gives each lane the value of its source lane, or zero if that one is not valid.
func (w *wave) pull(in *instruction, from *register, valid uint64, sourceOf func(lane int) int) {
	values := *from
	for lane := range lanesOf(^valid) {
		values[lane] = 0
	}
	for lane := range w.lanes() {
		w.vectors[in.groupRegister(24)][lane] = values[sourceOf(lane)]
	}
}

func withinQuad(pattern uint32, lane int) int { return lane&^3 | int(bitsOf(pattern, lane&3*2, 2)) }

func swizzle(w *wave, in *instruction) {
	pattern := bitsOf(in.word, 0, 16)
	w.refuseIf(pattern >= 0xc000, in) // rotations and FFTs
	w.pull(in, &w.vectors[in.groupRegister(0)], w.exec(), func(lane int) int {
		if isSet(pattern, 15) {
			return withinQuad(pattern, lane)
		}
		return lane&32 | int(uint32(lane)&bitsOf(pattern, 0, 5)|bitsOf(pattern, 5, 5)) ^ int(bitsOf(pattern, 10, 5))
	})
}

// A laneShuffle is DPP: the first source of each lane comes from another lane.
type laneShuffle struct {
	sources    [waveSize]uint8 // noLane where there is none
	enabled    uint64
	zeroIfNone bool // or else such a lane is left alone
}

const noLane = waveSize

// newLaneShuffle returns nil for an unknown pattern.
func newLaneShuffle(fields uint32) *laneShuffle {
	s := &laneShuffle{zeroIfNone: isSet(fields, 19)}
	for lane := range waveSize {
		source, known := shuffleSource(bitsOf(fields, 8, 9), lane)
		if !known {
			return nil
		}
		if source < 0 {
			source = noLane
		}
		s.sources[lane] = uint8(source)
		s.enabled |= truth(isSet(fields, 28+lane/16) && isSet(fields, 24+lane/4%4)) << lane
	}
	return s
}

// shuffleSource returns a number outside the wave for a lane that has no source.
func shuffleSource(pattern uint32, lane int) (source int, known bool) {
	row, count := lane&^15, int(pattern&15)
	inRow := func(source int) int {
		if source&^15 != row {
			return noLane
		}
		return source
	}
	switch pattern &^ 15 {
	case 0x100:
		return inRow(lane + count), true
	case 0x110:
		return inRow(lane - count), true
	case 0x120:
		return row | (lane-count)&15, true
	case 0x150:
		return row | count, true
	}
	switch pattern {
	case 0x130:
		return lane + 1, true
	case 0x134:
		return (lane + 1) % waveSize, true
	case 0x138:
		return lane - 1, true
	case 0x13c:
		return (lane + waveSize - 1) % waveSize, true
	case 0x140:
		return lane ^ 15, true
	case 0x141:
		return lane ^ 7, true
	case 0x142:
		return row - 1, true
	case 0x143:
		return lane&32 - 1, true
	}
	return withinQuad(pattern, lane), pattern < 0x100
}

// apply moves the values, and returns the lanes that get a result.
func (s *laneShuffle) apply(values *[waveSize]uint64, exec uint64) uint64 {
	before, lanes := *values, exec&s.enabled
	for lane, source := range s.sources {
		switch {
		case exec>>source&1 != 0:
			values[lane] = before[source]
		case s.zeroIfNone:
			values[lane] = 0
		default:
			lanes &^= 1 << lane
		}
	}
	return lanes
}
