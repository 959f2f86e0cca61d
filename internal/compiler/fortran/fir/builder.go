package fir

import (
	"fmt"
	"strconv"

	"ferry/internal/compiler/fortran/mlir"
)

// Builder adds operations at one place, in order.
type Builder struct {
	block    *mlir.Block
	next     *Op
	Location string
}

// Before returns a builder of what precedes op, at op's location.
func Before(op *Op) *Builder { return &Builder{op.Block, op, op.Location} }

// After returns a builder of what follows op.
func After(op *Op) *Builder { return &Builder{op.Block, op.Next(), op.Location} }

// AtStart returns a builder of a block's first operations.
func AtStart(block *mlir.Block) *Builder {
	return &Builder{block, block.First(), block.Region.Op.Location}
}

// AtEnd returns a builder of what ends a block that has no terminator.
func AtEnd(block *mlir.Block) *Builder { return &Builder{block, nil, block.Region.Op.Location} }

// Inside gives op a region of one block, and returns its builder and arguments.
func Inside(op *Op, types ...string) (*Builder, []*Value) {
	block := op.AddRegion().AddBlock(types...)
	return AtStart(block), block.Arguments
}

// Move puts existing operations here.
func (b *Builder) Move(ops ...*Op) { b.block.Insert(b.next, ops...) }

// Op adds an operation with no result.
func (b *Builder) Op(name string, operands ...*Value) *Op { return b.Results(name, nil, operands...) }

// Results adds an operation.
func (b *Builder) Results(name string, types []string, operands ...*Value) *Op {
	op := &Op{Name: name, Operands: operands, Location: b.Location}
	for _, t := range types {
		op.Results = append(op.Results, &Value{Type: t, Op: op})
	}
	b.Move(op)
	return op
}

// Value adds an operation with one result.
func (b *Builder) Value(name, t string, operands ...*Value) *Value {
	return b.Results(name, []string{t}, operands...).Result()
}

// Types returns the types of values.
func Types(values []*Value) (types []string) {
	for _, v := range values {
		types = append(types, v.Type)
	}
	return types
}

// List returns an optional operand as a group.
func List(v *Value) []*Value {
	if v == nil {
		return nil
	}
	return []*Value{v}
}

// Literal adds a constant that is spelled as MLIR does.
func (b *Builder) Literal(t, text string) *Value {
	return b.Value("arith.constant", t).Op.Set("value", text+" : "+t).Result()
}

// Constant adds an integer.
func (b *Builder) Constant(t string, n int) *Value { return b.Literal(t, strconv.Itoa(n)) }

// Index adds an index.
func (b *Builder) Index(n int) *Value { return b.Constant(Index, n) }

// Convert returns v as another type. An integer keeps its sign, and an address becomes a number.
func (b *Builder) Convert(t string, v *Value) *Value {
	if v.Type == t {
		return v
	}
	return b.Value("fir.convert", t, v)
}

// Arith adds an operation of the arith dialect, such as "addi".
func (b *Builder) Arith(name string, x, y *Value) *Value { return b.Value("arith."+name, x.Type, x, y) }

// Predicate is how Compare compares signed integers.
type Predicate int

// The predicates.
const (
	Equal   Predicate = 0
	Unequal Predicate = 1
	Less    Predicate = 2
	Greater Predicate = 4
)

// Compare compares two integers.
func (b *Builder) Compare(x *Value, p Predicate, y *Value) *Value {
	return b.Value("arith.cmpi", Bool, x, y).Op.Set("predicate", fmt.Sprint(int(p), " : i64")).Result()
}

// Differs reports whether two integers, reals or logicals are unequal.
func (b *Builder) Differs(x, y *Value) *Value {
	const unorderedOrUnequal = "13 : i64"
	if IsReal(x.Type) {
		return b.Value("arith.cmpf", Bool, x, y).Op.Set("predicate", unorderedOrUnequal).Result()
	}
	return b.Compare(b.Convert(Long, x), Unequal, b.Convert(Long, y))
}

// Select returns x if the condition holds, and else y.
func (b *Builder) Select(condition, x, y *Value) *Value {
	return b.Value("arith.select", x.Type, condition, x, y)
}

// Max returns the greater of two integers.
func (b *Builder) Max(x, y *Value) *Value { return b.Select(b.Compare(x, Greater, y), x, y) }

// Min returns the lesser of two integers.
func (b *Builder) Min(x, y *Value) *Value { return b.Select(b.Compare(x, Less, y), x, y) }

// Alloca returns the address of a new local.
func (b *Builder) Alloca(t string) *Value {
	return b.Value("fir.alloca", Reference(t)).Op.Set("in_type", t).SetSegments(nil, nil).Result()
}

// Load reads what an address holds.
func (b *Builder) Load(address *Value) *Value {
	return b.Value("fir.load", Contents(address.Type), address)
}

// Store writes a value.
func (b *Builder) Store(v, address *Value) *Op { return b.Op("fir.store", v, address) }

// Spill returns the address of a new local that holds v.
func (b *Builder) Spill(v *Value) *Value {
	local := b.Alloca(v.Type)
	b.Store(v, local)
	return local
}

// If adds code that runs if the condition holds.
func (b *Builder) If(condition *Value, then func(*Builder)) {
	op := b.Op("fir.if", condition)
	inner, _ := Inside(op)
	then(inner)
	inner.Op("fir.result")
	op.AddRegion()
}

// For adds a loop over the indices from first up to end, which it leaves out.
func (b *Builder) For(first, end, step *Value, body func(b *Builder, i *Value)) {
	last := b.Arith("subi", end, b.Index(1))
	inner, counter := Inside(b.Op("fir.do_loop").SetSegments(List(first), List(last), List(step), nil, nil), Index)
	body(inner, counter[0])
	inner.Op("fir.result")
}

// Declare makes a variable of a scalar's storage.
func (b *Builder) Declare(name string, address *Value) *Op {
	return b.Results("hlfir.declare", []string{address.Type, address.Type}).Set("uniq_name", mlir.Quote(name)).SetSegments(List(address), nil, nil, nil, nil)
}

// Scope returns operations that do what a region does. If it has one block, they are its own, less the terminator.
func Scope(r *mlir.Region, results ...*Value) []*Op {
	if len(r.Blocks) == 1 && results == nil && !r.Blocks[0].Last().Is("fir.unreachable") {
		ops := r.Blocks[0].Ops()
		if n := len(ops) - 1; n >= 0 && ops[n].Is(yields...) {
			return ops[:n]
		}
		return ops
	}
	scope := &Op{Name: "scf.execute_region", Location: r.Op.Location, Results: results}
	for _, v := range results {
		v.Op = scope
	}
	scope.AddRegion().Take(r.Blocks...)
	for _, block := range r.Blocks {
		if block.Last().Is(yields...) {
			block.Last().Name = "scf.yield"
		}
	}
	return []*Op{scope}
}

var yields = []string{"acc.yield", "acc.terminator", "omp.terminator", "fir.result", "scf.yield"}
