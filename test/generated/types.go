package generated

import (
	"fmt"
	"slices"
)

// Type is the type of a scalar, or of an array's elements.
type Type int

// class is a family of types that take the same operations.
type class int

const (
	signed class = iota
	unsigned
	boolean
	floating
	complexNumber // _Complex in C, std::complex in C++
	address       // a pointer that is never followed
	record
)

type typeInfo struct {
	name     string // support.h defines those that are not built in
	class    class
	size     int
	extremes []string
}

var types = []typeInfo{
	{"int", signed, 4, []string{"INT_MIN", "INT_MAX"}},
	{"long", signed, 8, []string{"LONG_MIN", "LONG_MAX"}},
	{"short", signed, 2, []string{"SHRT_MIN", "SHRT_MAX"}},
	{"signed char", signed, 1, []string{"SCHAR_MIN", "SCHAR_MAX"}},
	{"unsigned", unsigned, 4, []string{"INT_MIN", "UINT_MAX"}},
	{"size_t", unsigned, 8, []string{"LONG_MIN", "UINT_MAX"}},
	{"unsigned char", unsigned, 1, []string{"128", "255"}},
	{"bool", boolean, 1, []string{"0", "0", "0", "0"}},
	{"double", floating, 8, []string{"NAN", "ALL_ONES_NAN", "-INFINITY", "DBL_MAX", "DBL_TRUE_MIN", "0.1"}},
	{"float", floating, 4, []string{"NAN", "ALL_ONES_NAN", "INFINITY", "-FLT_MAX", "FLT_TRUE_MIN", "0.1"}},
	{"complex_double", complexNumber, 16, []string{"NAN", "DBL_MAX"}},
	{"complex_float", complexNumber, 8, []string{"NAN", "FLT_MAX"}},
	{"address", address, 8, []string{"0", "0"}},
	{"triple", record, 12, []string{"INT_MIN", "INT_MAX"}},
}

func (t Type) String() string { return types[t].name }
func (t Type) size() int      { return types[t].size }

func (t Type) is(classes ...class) bool { return slices.Contains(classes, types[t].class) }
func (t Type) isInteger() bool          { return t.is(signed, unsigned, boolean) }
func (t Type) isNumber() bool           { return !t.is(address, record) }

// format tells support.h how to print a value: the kind of its parts, and their size.
func (t Type) format() string {
	switch types[t].class {
	case signed:
		return fmt.Sprintf("'i', %d", t.size())
	case floating:
		return fmt.Sprintf("'f', %d", t.size())
	case complexNumber:
		return fmt.Sprintf("'f', %d", t.size()/2)
	case record:
		return "'i', 4"
	}
	return fmt.Sprintf("'u', %d", t.size())
}

// literal spells a value of exactly this type. Types of several parts take other as their second.
func (t Type) literal(value, other string) string {
	switch {
	case t.is(complexNumber):
		return fmt.Sprintf("(%s){%s, %s}", t, value, other)
	case t.is(record):
		return fmt.Sprintf("(%s){%s, %s, 3}", t, other, value)
	case t.String() == "int":
		return value
	}
	return fmt.Sprintf("(%s)%s", t, value)
}

// value spells the variable's nth value.
func (v Variable) value(n int) string {
	var choices []string
	switch v.Role {
	case anyValues: // -1 to -8, taken for addresses, lie within a word of the end of memory
		choices = slices.Concat([]string{"1", "-1", "0", "-2", "-3", "-4", "42", "-5", "-6", "-7", "-8"}, types[v.Type].extremes)
	case addends:
		choices = []string{"1", "3", "0", "8", "5", "2"}
		if !v.Type.is(unsigned) {
			choices = append(choices, "-1", "-8")
		}
		if !v.Type.isInteger() {
			choices = append(choices, "0.5", "-2.5", "1.5", "-0.5")
		}
	case factors:
		if v.Type.is(complexNumber) && n%2 == 1 {
			return v.Type.literal("0", "1")
		}
		return v.Type.literal(either(n%3 == 2 && !v.Type.is(unsigned), "-1", "1"), "0")
	case accumulator:
		choices = []string{"7", "-3", "1", "0", "-1", "5"}
	}
	return v.Type.literal(choices[n%len(choices)], fmt.Sprint(n%3))
}

// largeFactors spells the two elements of an array of factors that change a product's magnitude.
func (v Variable) largeFactors() []string {
	first := "1.5"
	if v.Type.isInteger() {
		first = "3"
	}
	return []string{v.Type.literal(first, "0"), v.Type.literal("2", "0")}
}
