package debuginfo

import (
	"cmp"
	"debug/dwarf"
	"slices"

	"ferry/internal/core/addr"
)

// shape is the layout of a type. The standard library's reader leaves out base classes and
// references, which C++ cannot do without.
type shape struct {
	kind    shapeKind
	name    string
	size    int64
	fields  []field
	lambda  bool
	element func() *shape // of an array or a pointer

	encoding Encoding // of a scalar
	unplaced bool     // a record has members beside its fields
}

type shapeKind int

const (
	unknown shapeKind = iota // void, or a class that no unit defines
	scalar
	pointer
	reference
	array
	record
)

// field is a member. A base class and an anonymous struct have no name.
type field struct {
	name   string
	offset int64
	shape  func() *shape
}

// deepestNesting is how many members deep a path can go. Past it a report gives offsets.
const deepestNesting = 64

func (d *debugInfo) typeOf(entry *dwarf.Entry) func() *shape {
	offset := inherited[dwarf.Offset](d, entry, dwarf.AttrType)
	return func() *shape { return d.shapeAt(offset) }
}

func (d *debugInfo) shapeAt(offset dwarf.Offset) *shape {
	s, known := d.shapes[offset]
	if !known {
		s = &shape{}
		d.shapes[offset] = s // first, so that a cycle in damaged DWARF ends
		if entry, _ := d.entryAt(offset); entry != nil && offset != 0 {
			*s = d.readShape(entry)
		}
	}
	return s
}

func (d *debugInfo) readShape(entry *dwarf.Entry) shape {
	s := shape{kind: scalar, name: attribute[string](entry, dwarf.AttrName), size: attribute[int64](entry, dwarf.AttrByteSize)}
	s.encoding = encodings[attribute[int64](entry, dwarf.AttrEncoding)]
	switch entry.Tag {
	case dwarf.TagTypedef, dwarf.TagConstType, dwarf.TagVolatileType, dwarf.TagRestrictType, dwarf.TagAtomicType:
		return *d.typeOf(entry)()
	case dwarf.TagPointerType:
		return shape{kind: pointer, size: addr.PointerSize, element: d.typeOf(entry)}
	case dwarf.TagReferenceType, dwarf.TagRvalueReferenceType:
		return shape{kind: reference, size: addr.PointerSize, element: d.typeOf(entry)}
	case dwarf.TagArrayType:
		return d.readArray(entry)
	case dwarf.TagStructType, dwarf.TagClassType, dwarf.TagUnionType:
		if attribute[bool](entry, dwarf.AttrDeclaration) {
			return *d.shapeAt(d.definition(s.name))
		}
		s.kind = record
		s.fields, s.unplaced = d.readFields(entry)
		s.lambda = entry.Tag == dwarf.TagClassType && s.name == ""
	}
	return s
}

// readArray gives an array whose length is not a constant the size 0.
func (d *debugInfo) readArray(entry *dwarf.Entry) shape {
	var counts []int64
	d.walk(entry.Offset, func(dimension *dwarf.Entry, _ int) bool {
		count := attribute[int64](dimension, dwarf.AttrCount)
		if last, given := dimension.Val(dwarf.AttrUpperBound).(int64); given {
			count = last + 1
		}
		counts = append(counts, count)
		return false
	})
	s := d.typeOf(entry)()
	for _, count := range slices.Backward(counts) {
		element := s
		s = &shape{kind: array, size: count * element.size, element: func() *shape { return element }}
	}
	return *s
}

func (d *debugInfo) readFields(entry *dwarf.Entry) (fields []field, unplaced bool) {
	d.walk(entry.Offset, func(member *dwarf.Entry, _ int) bool {
		// Bit fields, static members and virtual bases have no constant offset.
		offset, placed := member.Val(dwarf.AttrDataMemberLoc).(int64)
		switch {
		case member.Tag != dwarf.TagMember && member.Tag != dwarf.TagInheritance:
		case placed:
			fields = append(fields, field{attribute[string](member, dwarf.AttrName), offset, d.typeOf(member)})
		case !attribute[bool](member, dwarf.AttrDeclaration):
			unplaced = true
		}
		return false
	})
	return fields, unplaced
}

// definition finds a class that clang described only in the unit that has its constructor.
func (d *debugInfo) definition(name string) dwarf.Offset {
	for _, u := range d.units {
		if offset := d.indexOf(u).records[name]; offset != 0 {
			return offset
		}
	}
	return 0
}

// member returns the shape of a named member, which may be inherited, or nil.
func (s *shape) member(name string, depth int) (found *shape) {
	for _, f := range s.fields {
		if f.name == name {
			return f.shape()
		}
		if f.name == "" && depth < deepestNesting {
			found = cmp.Or(found, f.shape().member(name, depth+1))
		}
	}
	return found
}

// referent returns what a reference refers to, and any other shape itself.
func (s *shape) referent() *shape {
	if s.kind == reference {
		return s.element()
	}
	return s
}
