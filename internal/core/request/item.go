package abi

// MapType is the set of flags that clang gives one list item.
type MapType uint64

// The flags of a MapType.
const (
	To MapType = 1 << iota
	From
	Always
	Delete
	PointerAndObject // Base is the address of a pointer, to be attached to the item
	KernelParameter
	ReturnParameter // use_device_ptr, use_device_addr: the device address goes back in Base
	Private
	Literal // Base is a value, not an address
	Implicit
	Close
	_
	Present
	Hold   // ompx_hold: the structured reference count
	Attach // Base is the address of a pointer of Size bytes; nothing is mapped
	NullIfAbsent

	// Expanded is Ferry's own: the item has a mapper, whose components follow the construct's items.
	Expanded MapType = 1 << 40
	// Counting and Restoring are Ferry's own, for an Attach item of OpenACC: it raises the pointer's
	// attachment counter, or gives a detached pointer the host's value again.
	Counting      MapType = 1 << 41
	Restoring     MapType = 1 << 42
	NonContiguous MapType = 1 << 44

	memberOfShift = 48
)

// Has reports whether t has any of flags.
func (t MapType) Has(flags MapType) bool { return t&flags != 0 }

// Parent returns the index of the item that this one is a member of, or -1. It has 16 bits, so it
// holds for a construct's own items but not for a mapper's components.
func (t MapType) Parent() int { return int(t>>memberOfShift) - 1 }

// IsCapture reports whether the item is a variable that a lambda captured by reference.
func (t MapType) IsCapture() bool {
	const capture = PointerAndObject | Literal | Implicit
	return t&capture == capture
}

// Item is one list item of a construct. Its layout is that of a mapper's pushed component.
type Item struct {
	Base, Begin HostAddr
	Size        uintptr
	Type        MapType
	Name        Name
}

// End returns the address after the item's last byte.
func (i *Item) End() HostAddr { return i.Begin + HostAddr(i.Size) }

// Origin returns the address that the program indexes the item from: p, for p[10:5].
func (i *Item) Origin() HostAddr {
	if i.Type.Has(PointerAndObject|Attach) && !i.Type.Has(Literal) {
		return *At[HostAddr](i.Base)
	}
	return i.Base
}

// Lists is a construct's items as clang passes them: parallel arrays. Names and Mappers may be null.
type Lists struct {
	Count                                       int
	Bases, Begins, Sizes, Types, Names, Mappers HostAddr
}

// Read fills in item i as the compiler gave it.
func (l *Lists) Read(i int, item *Item) {
	offset := HostAddr(i) * PointerSize
	item.Base, item.Begin = *At[HostAddr](l.Bases + offset), *At[HostAddr](l.Begins + offset)
	item.Size, item.Type = *At[uintptr](l.Sizes + offset), *At[MapType](l.Types + offset)
	if l.Names != 0 {
		item.Name = *At[Name](l.Names + offset)
	}
}

// AppendItems appends the construct's own items, with mappers not yet expanded.
func (l *Lists) AppendItems(items []Item) []Item {
	types, names := Array[MapType](l.Types, l.Count), Array[Name](l.Names, l.Count)
	for i := range types {
		items = append(items, Item{})
		item := &items[len(items)-1]
		l.Read(i, item)
		if names != nil && i+1 < len(types) && types[i+1].Parent() == i && !types[i+1].IsCapture() {
			item.Name = structName(names[i+1], types[i+1:])
		}
	}
	return items
}

// structName names the item that clang adds, unnamed, for a struct whose members follow it.
func structName(first Name, members []MapType) Name {
	for _, t := range members {
		if t.Parent() != members[0].Parent() {
			break
		}
		if t.Has(PointerAndObject) {
			return first | variableOf
		}
	}
	return first | structOf
}

// Mapper returns the mapper function of item i, or 0.
func (l *Lists) Mapper(i int) HostAddr {
	if l.Mappers == 0 {
		return 0
	}
	return Array[HostAddr](l.Mappers, l.Count)[i]
}

// Return hands the program the device address of item i.
func (l *Lists) Return(i int, address DeviceAddr) { Array[DeviceAddr](l.Bases, l.Count)[i] = address }
