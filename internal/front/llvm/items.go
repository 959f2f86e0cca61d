package llvm

import (
	"ferry/internal/core/addr"
	"ferry/internal/core/request"
)

// Lists is a construct's items as clang passes them: parallel arrays. Names and Mappers may be null.
type Lists struct {
	Count                                       int
	Bases, Begins, Sizes, Types, Names, Mappers addr.Host
}

// Append appends the construct's items, and after them what their mappers and strided sections give.
func (l *Lists) Append(items []request.Item) []request.Item {
	first := len(items)
	items = l.appendOwn(items)
	for i := range l.Count {
		item := &items[first+i]
		switch mapper := l.mapper(i); {
		case item.Type.Has(request.NonContiguous):
			section := *item
			*item = request.Item{Type: request.Literal}
			if isInBytes(&section) && isFromLLVM23(l.Types) {
				items = appendPiecesInBytes(items, &section)
			} else {
				items = appendPieces(items, &section)
			}
		case mapper != 0 && !item.Type.Has(request.Literal|request.Private|request.Attach):
			components := len(items)
			items = expand(items, mapper, *item)
			items[first+i].Adopt(items[components:])
		}
	}
	return items
}

// ReadSole reads the item of a construct that has just one, and no mapper.
func (l *Lists) ReadSole(item *request.Item) bool {
	if l.Count != 1 || l.mapper(0) != 0 {
		return false
	}
	*item = request.Item{}
	l.read(0, item)
	return true
}

// Return hands the program the device address of item i.
func (l *Lists) Return(i int, address addr.Device) {
	addr.Array[addr.Device](l.Bases, l.Count)[i] = address
}

// read fills in item i as the compiler gave it.
func (l *Lists) read(i int, item *request.Item) {
	offset := addr.Host(i) * addr.PointerSize
	item.Base, item.Begin = *addr.At[addr.Host](l.Bases + offset), *addr.At[addr.Host](l.Begins + offset)
	item.Size, item.Type = *addr.At[uintptr](l.Sizes + offset), *addr.At[request.MapType](l.Types + offset)
	if l.Names != 0 {
		item.Name = *addr.At[request.Name](l.Names + offset)
	}
}

func (l *Lists) appendOwn(items []request.Item) []request.Item {
	types, names := addr.Array[request.MapType](l.Types, l.Count), addr.Array[request.Name](l.Names, l.Count)
	for i := range types {
		items = append(items, request.Item{})
		item := &items[len(items)-1]
		l.read(i, item)
		if names != nil && i+1 < len(types) && types[i+1].Parent() == i && !types[i+1].IsCapture() {
			item.Name = structName(names[i+1], types[i+1:])
		}
	}
	return items
}

// structName names the item that clang adds, unnamed, for a struct whose members follow it.
func structName(first request.Name, members []request.MapType) request.Name {
	for _, t := range members {
		if t.Parent() != members[0].Parent() {
			break
		}
		if t.Has(request.PointerAndObject) {
			return first | request.VariableOf
		}
	}
	return first | request.StructOf
}

// mapper returns the mapper function of item i, or 0.
func (l *Lists) mapper(i int) addr.Host {
	if l.Mappers == 0 {
		return 0
	}
	return addr.Array[addr.Host](l.Mappers, l.Count)[i]
}
