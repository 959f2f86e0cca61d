package codeobject

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// maxDepth is how deep the metadata may nest. LLVM's goes five levels down.
const maxDepth = 32

// unpacker reads MessagePack into tables, lists, strings, booleans and uint64s.
// Values that the metadata has no use for, negative and fractional ones, become nil.
type unpacker struct {
	data []byte
	err  error
}

func unpack(data []byte) (any, error) {
	u := unpacker{data: data}
	value := u.value(0)
	return value, u.err
}

func (u *unpacker) take(size uint64) []byte {
	if size > uint64(len(u.data)) {
		u.fail(io.ErrUnexpectedEOF)
		return nil
	}
	taken := u.data[:size]
	u.data = u.data[size:]
	return taken
}

func (u *unpacker) fail(err error) {
	if u.err == nil {
		u.data, u.err = nil, err
	}
}

func (u *unpacker) number(size int) uint64 {
	var word [8]byte
	copy(word[8-size:], u.take(uint64(size)))
	return binary.BigEndian.Uint64(word[:])
}

func (u *unpacker) value(depth int) any {
	if depth > maxDepth {
		u.fail(fmt.Errorf("it nests more than %d deep", maxDepth))
	}
	switch tag := u.number(1); {
	case tag < 0x80:
		return tag
	case tag < 0x90:
		return u.table(tag-0x80, depth)
	case tag < 0xa0:
		return u.list(tag-0x90, depth)
	case tag < 0xc0:
		return string(u.take(tag - 0xa0))
	case tag == 0xc0 || tag >= 0xe0:
	case tag == 0xc2 || tag == 0xc3:
		return tag == 0xc3
	case tag == 0xca || tag == 0xcb:
		u.take(4 << (tag - 0xca))
	case tag >= 0xcc && tag <= 0xcf:
		return u.number(1 << (tag - 0xcc))
	case tag >= 0xd0 && tag <= 0xd3:
		u.take(1 << (tag - 0xd0))
	case tag >= 0xd9 && tag <= 0xdb:
		return string(u.take(u.number(1 << (tag - 0xd9))))
	case tag == 0xdc || tag == 0xdd:
		return u.list(u.number(2<<(tag-0xdc)), depth)
	case tag == 0xde || tag == 0xdf:
		return u.table(u.number(2<<(tag-0xde)), depth)
	default:
		u.fail(fmt.Errorf("it has a value of type %#x", tag))
	}
	return nil
}

func (u *unpacker) list(count uint64, depth int) []any {
	var items []any
	for ; count > 0 && u.err == nil; count-- {
		items = append(items, u.value(depth+1))
	}
	return items
}

// A table is a map of the metadata.
type table map[string]any

func (u *unpacker) table(count uint64, depth int) table {
	entries := table{}
	for ; count > 0 && u.err == nil; count-- {
		key, isText := u.value(depth + 1).(string)
		if !isText {
			u.fail(errors.New("it has a key that is not text"))
		}
		entries[key] = u.value(depth + 1)
	}
	return entries
}

// field returns an entry, or the zero T if it is absent or of another type.
func field[T any](t table, key string) T {
	value, _ := t[key].(T)
	return value
}
