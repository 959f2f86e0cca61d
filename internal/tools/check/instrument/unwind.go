package instrument

import (
	"encoding/binary"
	"errors"
)

// The tables that unwind a stack list every function, even in a stripped file, and the places where exceptions land.
// Their layout is that of the Linux Standard Base, chapter 10.

var errBadTable = errors.New("its unwinding tables are damaged, or in a form that Ferry does not know")

// table is a section, and a place in it.
type table struct {
	data    []byte
	address uint64
	at      int
	failed  bool
}

func (t *table) take(count int) []byte {
	if t.failed = t.failed || t.at < 0 || count > len(t.data)-t.at; t.failed {
		return make([]byte, count)
	}
	t.at += count
	return t.data[t.at-count : t.at]
}

func (t *table) byte() byte   { return t.take(1)[0] }
func (t *table) word() uint32 { return binary.LittleEndian.Uint32(t.take(4)) }

// number reads LEB128. No signed one matters here.
func (t *table) number() (value uint64) {
	for shift := 0; ; shift += 7 {
		next := t.byte()
		if value |= uint64(next&0x7f) << shift; next < 0x80 {
			return value
		}
	}
}

const (
	omitted    = 0xff
	relativeTo = 0x70
	itsPlace   = 0x10
)

func (t *table) pointer(encoding byte) (value uint64) {
	place := t.address + uint64(t.at)
	switch encoding & 0xf {
	case 0x1:
		value = t.number()
	case 0x3:
		value = uint64(t.word())
	case 0xb:
		value = uint64(int32(t.word()))
	case 0x0, 0x4, 0xc:
		value = binary.LittleEndian.Uint64(t.take(8))
	default:
		t.failed = true
	}
	if value != 0 && encoding&relativeTo == itsPlace {
		value += place
	}
	return value
}

// family is what a common information entry says of its functions' entries.
type family struct{ pointers, exceptions byte }

func (t *table) family() family {
	f := family{exceptions: omitted}
	version := t.byte()
	var letters []byte
	for letter := t.byte(); letter != 0; letter = t.byte() {
		letters = append(letters, letter)
	}
	t.number()
	if t.number(); version == 1 {
		t.byte()
	} else {
		t.number()
	}
	for _, letter := range letters {
		switch letter {
		case 'z':
			t.number()
		case 'R':
			f.pointers = t.byte()
		case 'L':
			f.exceptions = t.byte()
		case 'P':
			t.pointer(t.byte())
		}
	}
	return f
}

type function struct {
	begin, end uint64
	landings   []uint64
}

// readFunctions reads .eh_frame and .gcc_except_table.
func readFunctions(frames, exceptions table) (all []function, err error) {
	families := map[int]family{}
	for frames.at < len(frames.data) && !frames.failed && !exceptions.failed {
		start := frames.at
		length := int(frames.word())
		if length == 0 {
			continue
		}
		if distance := int(frames.word()); distance == 0 {
			families[start] = frames.family()
		} else {
			of, known := families[start+4-distance]
			f := function{begin: frames.pointer(of.pointers)}
			f.end = f.begin + frames.pointer(of.pointers&0xf)
			if frames.failed = frames.failed || !known; known && of.exceptions != omitted {
				frames.number()
				if place := frames.pointer(of.exceptions); place != 0 {
					f.landings = exceptions.landings(place, f.begin)
				}
			}
			all = append(all, f)
		}
		frames.at = start + 4 + length
	}
	if frames.failed || exceptions.failed {
		return nil, errBadTable
	}
	return all, nil
}

func (t *table) landings(place, base uint64) (all []uint64) {
	t.at = int(place - t.address)
	if encoding := t.byte(); encoding != omitted {
		base = t.pointer(encoding)
	}
	if t.byte() != omitted {
		t.number()
	}
	encoding, size := t.byte(), t.number()
	for start := t.at; uint64(t.at-start) < size && !t.failed; t.number() {
		t.pointer(encoding)
		t.pointer(encoding)
		if offset := t.pointer(encoding); offset != 0 {
			all = append(all, base+offset)
		}
	}
	return all
}
