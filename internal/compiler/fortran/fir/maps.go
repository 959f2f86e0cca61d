package fir

import (
	"fmt"

	"ferry/internal/compiler/fortran/mlir"
)

// Map adds an item of an OpenMP construct. t is the type of what the address holds, and bounds may be nil.
func (b *Builder) Map(name string, address *Value, t, flags, capture string, bounds *Value) *Value {
	item := b.Value("omp.map.info", address.Type).Op.SetSegments(List(address), nil, nil, List(bounds)).Set("var_type", t)
	item.Set("map_capture_type", "#omp<variable_capture_kind("+capture+")>").Set("map_type", "#omp<clause_map_flags "+flags+">")
	NameItem(item.Set("name", mlir.Quote(name)), name)
	return item.Result()
}

// NameItem sets the name that the runtime is told, which flang takes from an item's location.
func NameItem(item *Op, name string) {
	if file, line, column := item.Position(); name != "" {
		item.Location = fmt.Sprintf("%s(%s:%d:%d)", mlir.Quote(name), mlir.Quote(file), line, column)
	}
}

// ByteRange adds the bounds of an item that is some bytes from an offset.
func (b *Builder) ByteRange(offset, size *Value) *Value {
	one := b.Index(1)
	last := b.Arith("subi", b.Arith("addi", offset, size), one)
	return b.Value("omp.map.bounds", "!omp.map_bounds_ty").Op.SetSegments(List(offset), List(last), List(size), List(one), List(one)).Result()
}
