package gcn

// Each function here reports whether the emulator models all that an encoding asks for.

func (in *instruction) decodeModifiers() bool {
	in.clamp, in.scale = isSet(in.word, 15), bitsOf(in.extra, 27, 2)
	abs, halves := bitsOf(in.word, 8, 3), bitsOf(in.word, 11, 4)
	if in.has(carries) {
		in.carry, abs, halves = in.operand(bitsOf(in.word, 8, 7), kinds['m']), 0, 0
	}
	for i := range in.sources {
		source := &in.sources[i]
		source.abs, source.negate = isSet(abs, i), isSet(in.extra, 29+i)
		if isSet(halves, i) {
			source.part = halfPart(1)
		}
	}
	if in.has(selectsHalves) && in.result.bits == 16 {
		in.result.part = halfPart(halves >> 3)
	}
	return (halves == 0 || in.has(selectsHalves)) && in.resultModifiersFit()
}

func (in *instruction) resultModifiersFit() bool {
	if in.result.mask { // on a comparison, clamp only asks for an exception
		in.clamp = false
	}
	return in.result.float || in.scale == 0 && (!in.clamp || in.result.bits < 64)
}

func (in *instruction) decodePackedModifiers() bool {
	lowHalves, highHalves := bitsOf(in.word, 11, 3), bitsOf(in.extra, 27, 2)|bitsOf(in.word, 14, 1)<<2
	negateLow, negateHigh := bitsOf(in.extra, 29, 3), bitsOf(in.word, 8, 3)
	in.clamp = isSet(in.word, 15)
	switch {
	case in.has(packed):
		high := *in
		high.selectHalves(1, highHalves, negateHigh)
		in.selectHalves(0, lowHalves, negateLow)
		in.high = &high
		if in.name == "v_pk_mov_b32" { // its high half comes from the second source
			high.sources[0] = in.sources[1]
		}
		return in.result.float || negateLow|negateHigh == 0
	case in.has(mixesPrecision):
		for i := range in.sources {
			source := &in.sources[i]
			if isSet(highHalves, i) {
				*source = in.operand(source.code, kinds['h'])
				source.part = halfPart(bitsOf(lowHalves, i, 1))
			}
			source.abs, source.negate = isSet(negateHigh, i), isSet(negateLow, i)
		}
		if in.result.bits == 16 {
			in.result.part = halfPart(uint32(truth(in.has(highResult))))
		}
		return true
	}
	sources := uint32(1)<<(len(in.signature)-1) - 1
	return lowHalves|negateLow|negateHigh == 0 && highHalves&sources == sources
}

// selectHalves narrows a packed instruction to one half of its result.
func (in *instruction) selectHalves(result, sources, negate uint32) {
	in.result.selectHalf(result)
	for i := range len(in.signature) - 1 {
		in.sources[i].selectHalf(bitsOf(sources, i, 1))
		in.sources[i].negate = isSet(negate, i)
	}
}

func (o *operand) selectHalf(high uint32) {
	switch {
	case o.bits == 16:
		o.part = halfPart(high)
	case o.isConstant():
		o.constant >>= 32 * high
	default:
		o.code += high
	}
}

// sdwaParts is indexed by a selector of SDWA: four bytes, two halves and the whole.
var sdwaParts = [8]part{{bits: 8}, {shift: 8, bits: 8}, {shift: 16, bits: 8}, {shift: 24, bits: 8}, {bits: 16}, {shift: 16, bits: 16}}

func (in *instruction) decodeSDWA(result, second uint32) bool {
	extra, first := in.extra, firstVector+bitsOf(in.extra, 0, 8)
	in.size = 8
	if isSet(extra, 23) {
		first -= firstVector
	}
	if isSet(extra, 31) {
		second -= firstVector
	}
	if in.has(scalarResult) && isSet(extra, 15) {
		result = bitsOf(extra, 8, 7)
	}
	in.setOperands(result, first, second, codeVCC)
	for i := range 2 {
		source, fields := &in.sources[i], bitsOf(extra, 16+8*i, 8)
		source.part = sdwaParts[fields&7]
		source.part.signed, source.negate, source.abs = isSet(fields, 3), isSet(fields, 4), isSet(fields, 5)
	}
	if !in.has(scalarResult) {
		in.result.part = sdwaParts[bitsOf(extra, 8, 3)]
		in.result.part.signed, in.result.part.preserve = isSet(extra, 11), isSet(extra, 12)
		in.clamp, in.scale = isSet(extra, 13), bitsOf(extra, 14, 2)
	}
	return in.resultModifiersFit()
}

func (in *instruction) decodeDPP(result, second uint32) bool {
	in.size = 8
	in.setOperands(result, firstVector+bitsOf(in.extra, 0, 8), second, codeVCC)
	for i := range 2 {
		in.sources[i].negate, in.sources[i].abs = isSet(in.extra, 20+2*i), isSet(in.extra, 21+2*i)
	}
	in.shuffle = newLaneShuffle(in.extra)
	return in.shuffle != nil
}
