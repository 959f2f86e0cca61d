package gcn

import "fmt"

// Loads and stores. Flat, global and scratch instructions are one format, and have the flat names.
func init() {
	for i, name := range []string{"dword", "dwordx2", "dwordx4", "dwordx8", "dwordx16"} {
		define(smem, i, "s_load_"+name, "", scalarLoad(1<<i))
	}
	for number, name := range map[int]string{32: "s_dcache_inv", 33: "s_dcache_wb", 34: "s_dcache_inv_vol", 35: "s_dcache_wb_vol"} {
		define(smem, number, name, "", doNothing) // there are no caches
	}
	for number, name := range map[int]string{40: "buffer_wbl2", 41: "buffer_invl2", 62: "buffer_wbinvl1", 63: "buffer_wbinvl1_vol"} {
		define(mubuf, number, name, "", doNothing)
	}

	for i, t := range []transfer{
		load("ubyte", 1), load("sbyte", 1).signed(), load("ushort", 2), load("sshort", 2).signed(),
		load("dword", 4), load("dwordx2", 8), load("dwordx3", 12), load("dwordx4", 16),
		store("byte", 1), store("byte", 1).high(), store("short", 2), store("short", 2).high(),
		store("dword", 4), store("dwordx2", 8), store("dwordx3", 12), store("dwordx4", 16),
		load("ubyte", 1).low(), load("ubyte", 1).high(), load("sbyte", 1).signed().low(), load("sbyte", 1).signed().high(),
		load("short", 2).low(), load("short", 2).high(),
	} {
		verb := [...]string{"load_", "store_"}[truth(t.stores)]
		define(flat, 16+i, "flat_"+verb+t.name, "", t.flat)
		define(mubuf, 16+i, "buffer_"+verb+t.name, "", t.stack)
	}

	for number, t := range map[int]transfer{
		30: store("b8", 1), 31: store("b16", 2), 13: store("b32", 4), 77: store("b64", 8), 222: store("b96", 12), 223: store("b128", 16),
		84: store("b8", 1).high(), 85: store("b16", 2).high(),
		57: load("i8", 1).signed(), 58: load("u8", 1), 59: load("i16", 2).signed(), 60: load("u16", 2),
		54: load("b32", 4), 118: load("b64", 8), 254: load("b96", 12), 255: load("b128", 16),
		86: load("u8", 1).low(), 87: load("u8", 1).high(), 88: load("i8", 1).signed().low(), 89: load("i8", 1).signed().high(),
		90: load("u16", 2).low(), 91: load("u16", 2).high(),
	} {
		verb := [...]string{"ds_read", "ds_write"}[truth(t.stores)]
		define(ds, number, verb+"_"+t.name, "", t.group)
		if t.size == 4 || t.size == 8 {
			define(ds, number+1, verb+"2_"+t.name, "", t.groupPair(1))
			define(ds, number+2, fmt.Sprintf("%s2st%d_%s", verb, waveSize, t.name), "", t.groupPair(waveSize))
		}
	}
}

// A transfer is the way in which a load or a store moves one lane's data.
type transfer struct {
	name        string
	size        uint32
	stores      bool
	extendsSign bool
	half        part
}

func load(name string, size uint32) transfer  { return transfer{name: name, size: size} }
func store(name string, size uint32) transfer { return transfer{name: name, size: size, stores: true} }

func (t transfer) signed() transfer { t.extendsSign = true; return t }

// With ECC in its registers, a GPU clears the half that such a load does not fill.
func (t transfer) low() transfer { t.name, t.half = t.name+"_d16", part{bits: 16}; return t }
func (t transfer) high() transfer {
	t.name, t.half = t.name+"_d16_hi", part{shift: 16, bits: 16}
	return t
}

// move copies between memory and a lane of consecutive vector registers.
func (t *transfer) move(registers []register, lane int, memory []byte) {
	switch {
	case t.size < 4:
		t.moveShort(&registers[0][lane], memory)
	case t.size == 8 && t.stores: // in one access, since it may be an atomic store
		le.PutUint64(memory, uint64(registers[0][lane])|uint64(registers[1][lane])<<32)
	case t.size == 8:
		value := le.Uint64(memory)
		registers[0][lane], registers[1][lane] = uint32(value), uint32(value>>32)
	case t.stores:
		for i := range t.size / 4 {
			le.PutUint32(memory[4*i:], registers[i][lane])
		}
	default:
		for i := range t.size / 4 {
			registers[i][lane] = le.Uint32(memory[4*i:])
		}
	}
}

func (t *transfer) moveShort(word *uint32, memory []byte) {
	if t.stores {
		putValue(memory, uint64(*word>>t.half.shift))
		return
	}
	value := part{bits: uint8(8 * t.size), signed: t.extendsSign}.extend(valueOf(memory))
	*word = uint32(value)
	if t.half.bits != 0 {
		*word = t.half.insert(0, value)
	}
}

func valueOf(memory []byte) uint64 {
	var value [8]byte
	copy(value[:], memory)
	return le.Uint64(value[:])
}

func putValue(memory []byte, value uint64) {
	var bytes [8]byte
	le.PutUint64(bytes[:], value)
	copy(memory, bytes[:])
}

func within(segment []byte, offset, size uint32) []byte {
	if uint64(offset)+uint64(size) > uint64(len(segment)) {
		panic(stop{ErrAperture})
	}
	return segment[offset:][:size]
}

func scalarLoad(words int) func(*wave, *instruction) {
	return func(w *wave, in *instruction) {
		address := w.scalarPair(2 * bitsOf(in.word, 0, 6))
		immediate, addsRegister := isSet(in.word, 17), isSet(in.word, 14)
		if immediate {
			address += signExtend(uint64(in.extra), 21)
		}
		if addsRegister {
			address += uint64(w.scalars[bitsOf(in.extra, 25, 7)])
		} else if !immediate {
			address += uint64(w.scalars[bitsOf(in.extra, 0, 7)])
		}
		memory := w.global(address&^3, uint64(4*words))
		for i := range words {
			w.scalars[int(bitsOf(in.word, 6, 7))+i] = le.Uint32(memory[4*i:])
		}
	}
}

// dataRegister reads the field at the given bit of a flat or buffer instruction's second word.
func (in *instruction) dataRegister(at int) uint32 {
	return bitsOf(in.extra, at, 8) + bitsOf(in.extra, 23, 1)*(firstAccumulator-firstVector)
}

// groupRegister is dataRegister for LDS instructions.
func (in *instruction) groupRegister(at int) uint32 {
	return bitsOf(in.extra, at, 8) + bitsOf(in.word, 25, 1)*(firstAccumulator-firstVector)
}

// dataField is where a flat or LDS instruction names the first register that it moves.
func (t *transfer) dataField() int { return [...]int{24, 8}[truth(t.stores)] }

// flatMemory returns the memory that one lane of a flat, global or scratch instruction names.
func (w *wave) flatMemory(in *instruction, lane int, size uint32) []byte {
	const segmentFlat, segmentScratch, noBase = 0, 1, 0x7f
	segment, register, base := bitsOf(in.word, 14, 2), bitsOf(in.extra, 0, 8), bitsOf(in.extra, 16, 7)
	offset, address := uint64(int32(in.word<<19)>>19), uint64(w.vectors[register][lane])
	switch {
	case segment == segmentScratch:
		if base != noBase {
			address = uint64(w.scalars[base])
		}
		return within(w.private[lane], uint32(address+offset), size)
	case segment != segmentFlat && base != noBase:
		return w.global(w.scalarPair(base)+address+offset, uint64(size))
	}
	high := w.vectors[register+1][lane]
	switch {
	case segment == segmentFlat && high == GroupAperture>>32:
		return within(w.lds, uint32(address+offset), size)
	case segment == segmentFlat && high == PrivateAperture>>32:
		return within(w.private[lane], uint32(address+offset), size)
	}
	return w.global(uint64(high)<<32+address+offset, uint64(size))
}

func (t transfer) flat(w *wave, in *instruction) {
	w.refuseIf(isSet(in.word, 13), in) // straight into LDS
	registers := w.vectors[in.dataRegister(t.dataField()):]
	for lane := range w.lanes() {
		t.move(registers, lane, w.flatMemory(in, lane, t.size))
	}
}

var zeros register

// stack runs a buffer instruction on the private segment, the only buffer that clang's code uses.
// Its scalar offset counts the bytes of a whole wave, and the others those of a lane.
func (t transfer) stack(w *wave, in *instruction) {
	w.refuseIf(w.scalarPair(4*bitsOf(in.extra, 16, 5)) != 0 || isSet(in.word, 13) || isSet(in.word, 16), in)
	base, offsets := uint32(w.uniform(&in.sources[0]))/waveSize+bitsOf(in.word, 0, 12), &zeros
	if isSet(in.word, 12) {
		offsets = &w.vectors[bitsOf(in.extra, 0, 8)]
	}
	registers := w.vectors[in.dataRegister(8):]
	switch data := &registers[0]; { // unoptimized code spills words all the time
	case t.size == 4 && t.stores:
		for lane := range w.lanes() {
			le.PutUint32(within(w.private[lane], base+offsets[lane], 4), data[lane])
		}
	case t.size == 4:
		for lane := range w.lanes() {
			data[lane] = le.Uint32(within(w.private[lane], base+offsets[lane], 4))
		}
	default:
		for lane := range w.lanes() {
			t.move(registers, lane, within(w.private[lane], base+offsets[lane], t.size))
		}
	}
}

func (w *wave) groupAddresses(in *instruction) *register {
	w.refuseIf(isSet(in.word, 16), in) // GDS
	return &w.vectors[bitsOf(in.extra, 0, 8)]
}

func (t transfer) group(w *wave, in *instruction) {
	addresses, registers := w.groupAddresses(in), w.vectors[in.groupRegister(t.dataField()):]
	for lane := range w.lanes() {
		t.move(registers, lane, within(w.lds, addresses[lane]+bitsOf(in.word, 0, 16), t.size))
	}
}

// groupPair moves two elements, whose offsets count in strides of elements.
func (t transfer) groupPair(stride uint32) func(*wave, *instruction) {
	return func(w *wave, in *instruction) {
		addresses, registers := w.groupAddresses(in), [2]uint32{in.groupRegister(24), in.groupRegister(24) + t.size/4}
		if t.stores {
			registers = [2]uint32{in.groupRegister(8), in.groupRegister(16)}
		}
		for lane := range w.lanes() {
			address := addresses[lane]
			for i, first := range registers {
				t.move(w.vectors[first:], lane, within(w.lds, address+stride*t.size*bitsOf(in.word, 8*i, 8), t.size))
			}
		}
	}
}
