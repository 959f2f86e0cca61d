package fir

import (
	"fmt"
	"strings"

	"ferry/internal/compiler/fortran/mlir"
)

// Operator is a reduction's operator as Fortran spells it, such as "+", "max" or ".and.".
type Operator string

var (
	wholeOperations = map[Operator]string{
		"+": "addi", "*": "muli", "iand": "andi", "ior": "ori", "ieor": "xori", ".and.": "andi", ".or.": "ori", ".neqv.": "xori",
	}
	realOperations = map[Operator]string{"+": "add", "*": "mul"}
	infinities     = map[string]string{
		"f16": "7C00", "bf16": "7F80", "f32": "7F800000", "f64": "7FF0000000000000", "f80": "7FFF8000000000000000",
		"f128": "7FFF0000000000000000000000000000",
	}
	largest = map[string]string{
		"f16": "7BFF", "bf16": "7F7F", "f32": "7F7FFFFF", "f64": "7FEFFFFFFFFFFFFF", "f80": "7FFEFFFFFFFFFFFFFFFF",
		"f128": "7FFEFFFFFFFFFFFFFFFFFFFFFFFFFFFF",
	}
)

// Identity returns the value of type t that the operator leaves any other unchanged by. With finite set, that
// of a real maximum or minimum is no infinity.
func (o Operator) Identity(b *Builder, t string, finite bool) *Value {
	isOne := o == "*" || o == ".and." || o == ".eqv."
	switch {
	case IsComplex(t):
		part := mlir.Inside(t)
		return b.Complex(t, o.Identity(b, part, finite), b.Literal(part, "0.0"))
	case IsLogical(t) && isOne:
		return b.Convert(t, b.Literal(Bool, "1"))
	case IsLogical(t):
		return b.Convert(t, b.Literal(Bool, "0"))
	case isOne:
		return b.Convert(t, b.Constant(Int, 1))
	case o == "iand":
		return b.Constant(t, -1)
	case o != "max" && o != "min":
		return b.Convert(t, b.Constant(Int, 0))
	case IsInteger(t):
		least := b.Arith("shli", b.Constant(t, 1), b.Constant(t, Width(t)-1))
		if o == "max" {
			return least
		}
		return b.Arith("xori", least, b.Constant(t, -1))
	}
	bound := infinities[t]
	if finite {
		bound = largest[t]
	}
	if o == "max" {
		bound = "F" + bound[1:]
	}
	return b.Literal(t, "0x"+bound)
}

// Combine applies the operator.
func (o Operator) Combine(b *Builder, x, y *Value) *Value {
	const realGreater, realLess = "2 : i64", "4 : i64"
	switch t := x.Type; {
	case o == ".eqv.":
		return b.Convert(t, b.Compare(b.Convert(Bool, x), Equal, b.Convert(Bool, y)))
	case IsLogical(t):
		return b.Convert(t, b.Arith(wholeOperations[o], b.Convert(Bool, x), b.Convert(Bool, y)))
	case IsComplex(t):
		return b.Value("fir."+realOperations[o]+"c", t, x, y)
	case IsInteger(t) && o == "max":
		return b.Max(x, y)
	case IsInteger(t) && o == "min":
		return b.Min(x, y)
	case IsInteger(t):
		return b.Arith(wholeOperations[o], x, y)
	case o == "max" || o == "min":
		predicate := map[Operator]string{"max": realGreater, "min": realLess}[o]
		return b.Select(b.Value("arith.cmpf", Bool, y, x).Op.Set("predicate", predicate).Result(), y, x)
	}
	return b.Arith(realOperations[o]+"f", x, y)
}

// Complex makes a complex number of type t from its parts.
func (b *Builder) Complex(t string, parts ...*Value) *Value {
	number := b.Value("fir.undefined", t)
	for i, part := range parts {
		number = b.Value("fir.insert_value", t, number, part).Op.Set("coor", fmt.Sprintf("[%d : index]", i)).Result()
	}
	return number
}

// Part returns the real (0) or imaginary (1) part of a complex number.
func (b *Builder) Part(number *Value, i int) *Value {
	return b.Value("fir.extract_value", mlir.Inside(number.Type), number).Op.Set("coor", fmt.Sprintf("[%d : index]", i)).Result()
}

// Reduction returns the symbol of OpenMP's reduction by the operator, for a scalar type.
func (m *Module) Reduction(o Operator, t string, finite bool) string {
	name := "ferry_" + strings.NewReplacer("+", "add", "*", "multiply", ".", "_", "!", "", "<", "_", ">", "").Replace(string(o)+"_"+t)
	if m.symbols[name] == nil {
		declared := m.Add("omp.declare_reduction", name, m.Location).Set("type", t)
		declared.AddRegion()
		b, _ := Inside(declared, t)
		b.Op("omp.yield", o.Identity(b, t, finite))
		b, pair := Inside(declared, t, t)
		b.Op("omp.yield", o.Combine(b, pair[0], pair[1]))
		for len(declared.Regions) < 6 { // Those for atomics, cleaning up and descriptors stay empty.
			declared.AddRegion()
		}
	}
	return "@" + name
}
