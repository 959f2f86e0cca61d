package fir

import (
	"fmt"
	"slices"
	"strings"

	"ferry/internal/compiler/fortran/mlir"
)

// View is where an entity's elements are, in values that were read from it at one place. An entity that is
// absent, unallocated or disassociated has a null Base.
type View struct {
	Type
	Entity                   *Value
	declare                  *Op // Nil for a part of a variable.
	Box, Base, ElementSize   *Value
	Lowers, Extents, Strides []*Value
	present                  *Value // Nil unless it is optional.
}

// Shape returns the shape of an array with the extents, or nil for a scalar.
func (b *Builder) Shape(extents []*Value) *Value {
	if extents == nil {
		return nil
	}
	return b.Value("fir.shape", fmt.Sprintf("!fir.shape<%d>", len(extents)), slices.Clone(extents)...)
}

func (b *Builder) embox(t string, address, shape, slice *Value, lengths ...*Value) *Value {
	return b.Value("fir.embox", t).Op.SetSegments(List(address), List(shape), List(slice), lengths, nil).Result()
}

func repeat(v *Value, count int) []*Value {
	return append([]*Value(nil), slices.Repeat(List(v), count)...)
}

// nullBox returns a box of type t that describes nothing.
func (b *Builder) nullBox(t string) *Value {
	kind := TypeOf(&Value{Type: t})
	data := kind.Array("i8")
	if kind.AssumedRank {
		data, kind.Extents = "i8", nil
	}
	return b.Convert(t, b.embox("!fir.box<"+data+">", b.Value("fir.zero_bits", Reference(data)), b.Shape(repeat(b.Index(0), kind.Rank())), nil))
}

// declarationOf returns the operation that makes a whole variable of an entity, or nil.
func declarationOf(entity *Value) *Op {
	if entity.Op.Is("hlfir.declare") {
		return entity.Op
	}
	return nil
}

// IsOptional reports whether an entity is a dummy argument that may be absent.
func IsOptional(entity *Value) bool {
	return entity.Op.Is("hlfir.declare") && HasAttribute(entity.Op, "optional")
}

// BoxOf returns a box of an entity. That of an absent one has a null address.
func (b *Builder) BoxOf(entity *Value) *Value {
	t := TypeOf(entity)
	if t.Boxed && IsOptional(entity) {
		var none *Value
		if t.Mutable {
			none = b.Spill(b.nullBox(Contents(entity.Type)))
		} else {
			none = b.nullBox(entity.Type)
		}
		entity = b.Select(b.Value("fir.is_present", Bool, entity), entity, none)
	}
	switch {
	case t.Mutable:
		return b.Load(entity)
	case t.Boxed:
		return entity
	case strings.HasPrefix(entity.Type, "!fir.boxchar"):
		parts := b.Results("fir.unboxchar", []string{Reference(t.Element), Index}, entity).Results
		return b.embox("!fir.box<"+t.Element+">", parts[0], nil, nil, parts[1])
	}
	var extents []*Value
	for _, extent := range t.Extents {
		extents = append(extents, b.Index(extent))
	}
	return b.embox("!fir.box<"+Contents(entity.Type)+">", entity, b.Shape(extents), nil)
}

// Dimension returns the lower bound, the extent and the stride in bytes of one of a box's dimensions.
func (b *Builder) Dimension(box *Value, n int) []*Value {
	return b.Results("fir.box_dims", []string{Index, Index, Index}, box, b.Index(n)).Results
}

// Address returns that of a box's first element.
func (b *Builder) Address(box *Value) *Value {
	address := Contents(box.Type)
	if !IsEntity(&Value{Type: address}) {
		address = Reference(address)
	}
	return b.Convert(Bytes, b.Value("fir.box_addr", address, box))
}

// View reads where an entity is. It must not have assumed rank.
func (b *Builder) View(entity *Value) *View {
	if entity.Op.Is("hlfir.declare") {
		entity = entity.Op.Result()
	}
	v := &View{Type: TypeOf(entity), Entity: entity, declare: declarationOf(entity), Box: b.BoxOf(entity)}
	v.Base, v.ElementSize = b.Address(v.Box), b.Value("fir.box_elesize", Index, v.Box)
	for n := range v.Rank() {
		d := b.Dimension(v.Box, n)
		v.Lowers, v.Extents, v.Strides = append(v.Lowers, d[0]), append(v.Extents, d[1]), append(v.Strides, d[2])
	}
	if IsOptional(entity) {
		v.present = b.Value("fir.is_present", Bool, entity)
	}
	return v
}

// Span returns the bytes that the elements lie within, as an offset from Base and a size. The size of an array of
// assumed size is 0.
func (v *View) Span(b *Builder) (offset, size *Value) {
	zero := b.Index(0)
	offset, end, exists := zero, v.ElementSize, b.Compare(b.Convert(Index, v.Base), Unequal, zero)
	for n, extent := range v.Extents {
		reach := b.Arith("muli", b.Arith("subi", extent, b.Index(1)), v.Strides[n])
		offset, end = b.Arith("addi", offset, b.Min(reach, zero)), b.Arith("addi", end, b.Max(reach, zero))
		exists = b.Arith("andi", exists, b.Compare(extent, Greater, zero))
	}
	return b.Select(exists, offset, zero), b.Select(exists, b.Arith("subi", end, offset), zero)
}

// Offset returns an address some bytes past another.
func (b *Builder) Offset(address, bytes *Value) *Value {
	return b.Value("fir.coordinate_of", Reference("i8"), b.Convert(Bytes, address), bytes).Op.Set("baseType", Bytes).Result()
}

// Relocate returns what stands for each of the entity's values if its Base is another. carry brings a value from
// where the view was made to b's place.
func (v *View) Relocate(b *Builder, base *Value, carry func(*Value) *Value) mlir.Substitution {
	storage := v.Entity.Type
	if v.declare != nil {
		storage = v.declare.Operands[0].Type
	}
	var moved *Value
	switch kept := TypeOf(&Value{Type: storage}); {
	case kept.Mutable:
		moved = b.Spill(v.boxAt(b, Contents(storage), base, carry))
	case kept.Boxed:
		moved = v.boxAt(b, storage, base, carry)
	default:
		moved = b.Convert(storage, base)
	}
	if v.present != nil && TypeOf(moved).Boxed {
		moved = b.Select(carry(v.present), moved, b.Value("fir.absent", moved.Type))
	}
	if v.declare == nil {
		return mlir.Substitution{v.Entity: moved}
	}
	return b.Redeclare(v.declare, moved, carry)
}

// Redeclare makes a variable like another, in other storage, and returns what stands for the other's values.
func (b *Builder) Redeclare(declare *Op, storage *Value, carry func(*Value) *Value) mlir.Substitution {
	groups := declare.Segments()
	copied := b.Results("hlfir.declare", Types(declare.Results)).Set("uniq_name", declare.Attribute("uniq_name"))
	copied.Remove()
	if declare.Has("fortran_attrs") {
		copied.Set("fortran_attrs", declare.Attribute("fortran_attrs"))
	}
	copied.SetSegments(List(storage), carried(groups[1], carry), carried(groups[2], carry), nil, nil).Location = declare.Location
	b.Move(copied)
	return mlir.Substitution{}.Pair(declare.Results, copied.Results)
}

func carried(values []*Value, carry func(*Value) *Value) (all []*Value) {
	for _, v := range values {
		all = append(all, carry(v))
	}
	return all
}

// Same is the carry function for a place that sees the values.
func Same(v *Value) *Value { return v }

// boxAt builds a box of type t. It carries no more of the old one than the type leaves open.
func (v *View) boxAt(b *Builder, t string, base *Value, carry func(*Value) *Value) *Value {
	extents, data := carried(v.Extents, carry), v.Array(v.Element)
	var lengths []*Value
	if v.HasLength() {
		kind := mlir.Integers(mlir.Inside(v.Element))[0]
		lengths = List(b.Arith("divsi", carry(v.ElementSize), b.Index(kind)))
	}
	isContiguous := v.Mutable && !v.Pointer && !v.Class || v.Rank() == 0 || v.declare != nil && HasAttribute(v.declare, "contiguous") && !v.Class
	var box *Value
	switch {
	case isContiguous:
		box = b.embox("!fir.box<"+data+">", b.Convert(Reference(data), base), b.Shape(extents), nil, lengths...)
	case v.HasLength(): // A box made from another takes its length from that one.
		box = v.strided(b, v.Element, base, extents, b.Max(carry(v.ElementSize), b.Index(1)), carry, lengths...)
	default:
		box = b.Convert("!fir.box<"+data+">", v.strided(b, "i8", base, extents, b.Index(1), carry))
	}
	var shift *Value
	if v.Rank() > 0 && (v.Mutable || v.declare == nil) {
		shift = b.Value("fir.shift", fmt.Sprintf("!fir.shift<%d>", v.Rank()), carried(v.Lowers, carry)...)
	}
	if v.Element == "none" { // class(*) has no declared type to go by.
		return b.Convert(t, box)
	}
	return b.Convert(t, b.Value("fir.rebox", "!fir.box<"+Contents(t)+">").Op.SetSegments(List(box), List(shift), nil).Result())
}

// strided returns a box with the view's strides. Each dimension of an array with one element can be sliced
// with any step, which then counts elements.
func (v *View) strided(b *Builder, element string, base *Value, extents []*Value, unit *Value, carry func(*Value) *Value, lengths ...*Value) *Value {
	one := b.Index(1)
	var triplets []*Value
	for n, extent := range extents {
		step := b.Arith("divsi", carry(v.Strides[n]), unit)
		step = b.Select(b.Compare(step, Equal, b.Index(0)), one, step)
		triplets = append(triplets, one, b.Arith("addi", one, b.Arith("muli", b.Arith("subi", extent, one), step)), step)
	}
	slice := b.Value("fir.slice", fmt.Sprintf("!fir.slice<%d>", v.Rank())).Op.SetSegments(triplets, nil, nil).Result()
	data := v.Array(element)
	return b.embox("!fir.box<"+data+">", b.Convert(Reference(data), base), b.Shape(repeat(one, v.Rank())), slice, lengths...)
}

// Element returns the address of an element of an array of numbers or logicals, by indices that count from 1.
func (b *Builder) Element(array *Value, indices []*Value) *Value {
	t := TypeOf(array)
	if t.Mutable {
		array = b.Load(array)
	}
	var subscripts []*Value
	for n, i := range indices {
		subscripts = append(subscripts, b.Arith("addi", i, b.Arith("subi", b.lowerBound(array, n), b.Index(1))))
	}
	if subscripts == nil {
		return b.Convert(Reference(t.Element), b.View(array).Base)
	}
	return b.Value("hlfir.designate", Reference(t.Element)).Op.SetSegments(List(array), nil, subscripts, nil, nil, nil).
		Set("is_triplet", "array<i1: "+strings.Repeat("false, ", len(indices)-1)+"false>").Result()
}

// lowerBound finds that of an array as flang's own code does, so that equal subscripts look alike.
func (b *Builder) lowerBound(array *Value, n int) *Value {
	var shape []*Value
	switch {
	case array.Op.Is("hlfir.declare"):
		shape = array.Op.Segments()[1]
	case array.Op.Is("hlfir.designate"):
		shape = array.Op.Segments()[4]
	case TypeOf(array).Boxed:
		return b.Dimension(array, n)[0]
	}
	for _, v := range shape {
		if v.Op.Is("fir.shift") {
			return b.Convert(Index, v.Op.Operands[n])
		} else if v.Op.Is("fir.shape_shift") {
			return b.Convert(Index, v.Op.Operands[2*n])
		}
	}
	return b.Index(1)
}

// IsSection reports whether an entity was taken with a triplet, so that its lower bounds are 1.
func IsSection(entity *Value) bool {
	return entity.Op.Is("hlfir.designate") && strings.Contains(entity.Op.Attribute("is_triplet"), "true")
}
