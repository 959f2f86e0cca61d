// Package fir builds and inspects the operations of FIR and HLFIR, the forms of MLIR that flang lowers Fortran to.
//
// An entity is a value that stands for a variable or a part of one. A box is flang's descriptor of one, and a
// mutable entity is an allocatable or a pointer, which refers to its box.
package fir

import (
	"regexp"
	"strconv"
	"strings"

	"ferry/internal/compiler/fortran/mlir"
)

// Value and Op are MLIR's.
type (
	Value = mlir.Value
	Op    = mlir.Op
)

// Types that all code uses.
const (
	Index = "index"
	Bool  = "i1"
	Int   = "i32"
	Long  = "i64"
	Bytes = "!fir.ref<!fir.array<?xi8>>"
)

// Unknown is an extent that only the running program knows.
const Unknown = -1

// Type is what the type of an entity says.
type Type struct {
	Element                        string
	Extents                        []int
	AssumedRank                    bool
	Boxed, Mutable, Pointer, Class bool
	Expression                     bool // It is a value of HLFIR's, and has no address.
}

var dimension = regexp.MustCompile(`^(\d+x|\?x|\*:)`)

// TypeOf takes an entity's type apart.
func TypeOf(v *Value) (t Type) {
	text, referred := v.Type, false
	for {
		switch kind, _, _ := strings.Cut(text, "<"); kind {
		case "!fir.box", "!fir.class":
			t.Boxed, t.Mutable, t.Class = true, referred, kind == "!fir.class"
		case "!fir.ref", "!fir.heap", "!fir.ptr":
			referred, t.Pointer = true, t.Pointer || kind == "!fir.ptr"
		case "!fir.array":
		case "!hlfir.expr":
			t.Expression = true
		case "!fir.boxchar":
			t.Element = "!fir.char<" + mlir.Inside(text) + ",?>"
			return t
		default:
			t.Element = text
			return t
		}
		for text = Contents(text); dimension.MatchString(text); text = text[strings.IndexAny(text, "x:")+1:] {
			extent, err := strconv.Atoi(text[:strings.IndexAny(text, "x:")])
			if err != nil {
				extent = Unknown
			}
			t.Extents, t.AssumedRank = append(t.Extents, extent), text[0] == '*'
		}
	}
}

// Contents returns what a reference, a box or an array holds.
func Contents(t string) string { return strings.TrimSuffix(mlir.Inside(t), ", volatile") }

// Reference returns the type of the address of a t.
func Reference(t string) string { return "!fir.ref<" + t + ">" }

// Rank returns the number of dimensions.
func (t Type) Rank() int { return len(t.Extents) }

// Array returns the type of an array of t's rank whose extents are unknown, or for a scalar the element's.
func (t Type) Array(element string) string {
	if t.Rank() == 0 {
		return element
	}
	return "!fir.array<" + strings.Repeat("?x", t.Rank()) + element + ">"
}

// HasLength reports whether the elements are strings whose length is unknown.
func (t Type) HasLength() bool {
	return strings.HasPrefix(t.Element, "!fir.char<") && strings.HasSuffix(t.Element, "?>")
}

// Count returns how many elements the type has, or Unknown.
func (t Type) Count() int {
	count := 1
	for _, extent := range t.Extents {
		if count *= extent; extent == Unknown {
			return Unknown
		}
	}
	return count
}

var (
	integerType = regexp.MustCompile(`^(u?i\d+|index)$`)
	realType    = regexp.MustCompile(`^b?f\d+$`)
	entityType  = regexp.MustCompile(`^!fir\.(ref|ptr|heap|box|class|boxchar)<`)
)

// IsInteger and the next three tell Fortran's intrinsic types apart.
func IsInteger(t string) bool { return integerType.MatchString(t) }
func IsReal(t string) bool    { return realType.MatchString(t) }
func IsComplex(t string) bool { return strings.HasPrefix(t, "complex<") }
func IsLogical(t string) bool { return strings.HasPrefix(t, "!fir.logical<") }

// IsSimple reports whether t is a number or a logical.
func IsSimple(t string) bool { return IsInteger(t) || IsReal(t) || IsComplex(t) || IsLogical(t) }

// IsEntity reports whether a value refers to storage.
func IsEntity(v *Value) bool { return entityType.MatchString(v.Type) }

// Width returns the bits of an integer or a real.
func Width(t string) int {
	bits, err := strconv.Atoi(strings.TrimLeft(t, "uibf"))
	if err != nil {
		return 64
	}
	return bits
}

// ConstantOf returns the number that a value always is, if that is plain to see.
func ConstantOf(v *Value) (int, bool) {
	for v.Op.Is("fir.convert") && IsInteger(v.Op.Operands[0].Type) && Width(v.Type) >= min(Width(v.Op.Operands[0].Type), 32) {
		v = v.Op.Operands[0]
	}
	if !v.Op.Is("arith.constant") || !IsInteger(v.Type) {
		return 0, false
	}
	if numbers := mlir.Integers(v.Op.Attribute("value")); len(numbers) == 1 {
		return numbers[0], true
	}
	return 0, false
}

// HasAttribute reports whether a declaration gives its variable a Fortran attribute, such as "optional".
func HasAttribute(declare *Op, name string) bool {
	return strings.Contains(declare.Attribute("fortran_attrs"), name)
}

// SourceName returns the user's name for a variable or procedure. Only the markers in flang's are capitals.
func SourceName(unique string) string {
	if !strings.HasPrefix(unique, "_Q") {
		return unique
	}
	return unique[strings.LastIndexFunc(unique, func(r rune) bool { return r >= 'A' && r <= 'Z' })+1:]
}
