package translator

import "strings"

// number is a family of arithmetic types.
type number uint8

const (
	notNumber number = iota // Anything else, and whatever the declarations do not spell out.
	boolean
	integer
	enumeration
	single // "float".
	double
	otherReal
	complexNumber
)

func (n number) isWhole() bool { return boolean <= n && n <= enumeration }
func (n number) isReal() bool  { return single <= n && n <= otherReal }

var numbers = map[string]number{
	"bool": boolean, "_Bool": boolean, "float": single, "double": double, "_Float16": otherReal, "__fp16": otherReal,
	"__bf16": otherReal, "__float128": otherReal, "_Complex": complexNumber, "__complex__": complexNumber, "void": notNumber,
}

// with returns the family of a type after one more of its words.
func (n number) with(word string) number {
	added, listed := numbers[word]
	if !listed {
		added = integer
	}
	if min(n, added) == integer && max(n, added) == double { // "long double".
		return otherReal
	}
	return max(n, added)
}

// valueType is what the declarations prove about a type. The zero value proves nothing.
type valueType struct {
	levels    int     // Of pointers and arrays.
	number    number  // What lies below them,
	class     *class  // or this,
	parameter *symbol // or this type parameter of a template.
}

// class is the body of a struct, a class or a union.
type class struct {
	open  int
	outer *scope
}

func (t valueType) asNumber() number {
	if t.levels > 0 {
		return notNumber
	}
	return t.number
}

// element returns the type that "*" or a subscript gives, unless that may be an overloaded operator.
func (t valueType) element() valueType {
	if t.levels == 0 {
		return valueType{}
	}
	t.levels--
	return t
}

func (u *unit) memberType(t valueType, name string) valueType {
	if t.class != nil && t.levels == 0 {
		if member := u.members(t.class.open, t.class.outer).symbols[name]; member.isVariable() {
			return member.valueType
		}
	}
	return valueType{}
}

// hasBuiltInOperators reports whether no operator on a value of the type can be a call.
func (u *unit) hasBuiltInOperators(t valueType) bool {
	return !u.options.CPlusPlus || t.levels > 0 || t.number != notNumber && (t.number != enumeration || u.functions["operator"] == nil)
}

var givesTruth = setOf("< > <= >= == != && ||")

// numberOf returns the family of an expression's type.
func (u *unit) numberOf(text span) number {
	const longest = 512
	if text.empty() || text.length() > longest || u.find(text, ",") < text.end {
		return notNumber
	}
	if question := u.find(text, "?"); question < text.end {
		colon := u.findColon(span{question + 1, text.end})
		return common(u.numberOf(span{question + 1, colon}), u.numberOf(span{colon + 1, text.end}))
	}
	t, i := u.operand(text.first, text.end)
	result, compares := t.asNumber(), false
	for i < text.end {
		if !u.hasBuiltInOperators(t) || u.kind(i) != punctuator || assignments[u.at(i)] {
			return notNumber
		}
		compares = compares || givesTruth[u.at(i)]
		t, i = u.operand(i+1, text.end)
		result = common(result, t.asNumber())
	}
	if compares && u.hasBuiltInOperators(t) {
		return boolean
	}
	return result
}

// common applies the usual arithmetic conversions.
func common(a, b number) number {
	switch {
	case a == notNumber || b == notNumber:
		return notNumber
	case a.isWhole() && b.isWhole() && a != b:
		return integer
	case a == boolean && b == boolean: // A conditional keeps the type, and a sum does not.
		return integer
	}
	return max(a, b)
}

// operand returns the type of the unary expression at i, and the index past it.
func (u *unit) operand(i, end int) (valueType, int) {
	switch word := u.at(i); {
	case i >= end:
		return valueType{}, end
	case word == "*":
		t, past := u.operand(i+1, end)
		return t.element(), past
	case word == "-" || word == "+" || word == "~" || word == "!":
		t, past := u.operand(i+1, end)
		if word == "!" && u.hasBuiltInOperators(t) {
			return valueType{number: boolean}, past
		}
		return valueType{number: common(t.asNumber(), integer)}, past
	case word == "(" && u.namedNumber(u.inside(i)) != notNumber:
		_, past := u.operand(u.after(i), end)
		return valueType{number: u.namedNumber(u.inside(i))}, past
	}
	t, past := u.primary(i)
	return u.postfix(t, past, end)
}

func (u *unit) primary(i int) (valueType, int) {
	word := u.at(i)
	switch {
	case word == "(":
		return valueType{number: u.numberOf(u.inside(i))}, u.after(i)
	case u.kind(i) == literal:
		return valueType{number: literalNumber(word)}, i + 1
	case word == "true" || word == "false":
		return valueType{number: boolean}, i + 1
	case word == "sizeof" && u.at(i+1) == "(":
		return valueType{number: integer}, u.after(i + 1)
	case word == "static_cast":
		open := u.afterAngles(i + 1)
		return valueType{number: u.namedNumber(span{i + 2, open - 1})}, u.after(open)
	case word == "this" && u.at(i+1) == "->":
		i += 2
	}
	for u.at(i+1) == "::" {
		i += 2
	}
	switch named := u.nonVariables[i]; {
	case u.kind(i) == identifier && u.resolved[i] != nil:
		return u.resolved[i].valueType, i + 1
	case named != nil && named.enumerator:
		return named.valueType, i + 1
	case u.at(i+1) == "(" && u.isMathFunction(i):
		return valueType{number: u.resultOfMath(i)}, u.after(i + 1)
	}
	return valueType{}, i + 1
}

// postfix applies the subscripts, members and calls that start at i.
func (u *unit) postfix(t valueType, i, end int) (valueType, int) {
	for i < end {
		switch u.at(i) {
		case "[":
			t, i = t.element(), u.after(i)
		case "->":
			t, i = u.memberType(t.element(), u.at(i+1)), i+2
		case ".":
			t, i = u.memberType(t, u.at(i+1)), i+2
		case "(":
			t, i = valueType{}, u.after(i)
		default:
			return t, i
		}
	}
	return t, i
}

var keepsIntegers = setOf("abs labs llabs min max")

// resultOfMath does not tell the floating types apart, since C++ overloads the functions.
func (u *unit) resultOfMath(name int) number {
	result := otherReal
	if keepsIntegers[u.at(name)] {
		result = integer
	}
	for _, argument := range u.split(u.inside(name+1), ",") {
		result = common(result, u.numberOf(argument))
	}
	return result
}

// namedNumber returns the family of the type that text names, as in a cast.
func (u *unit) namedNumber(text span) number {
	n := notNumber
	for i := text.first; i < text.end; i++ {
		switch named := u.nonVariables[i]; {
		case scalarTypes[u.at(i)]:
			n = n.with(u.at(i))
		case named != nil && named.isType:
			n = named.asNumber()
		case u.at(i) == "std" && u.at(i+1) == "::":
			i++
		default:
			return notNumber
		}
	}
	return n
}

func literalNumber(text string) number {
	text = strings.ToLower(text)
	marksFraction := ".e"
	if strings.HasPrefix(text, "0x") {
		marksFraction = ".p"
	}
	switch {
	case strings.HasSuffix(text, "'"):
		return integer
	case strings.ContainsAny(text, `"_ijhmsny`): // A string, an imaginary number or a user-defined literal.
		return notNumber
	case !strings.ContainsAny(text, marksFraction):
		return integer
	case strings.HasSuffix(text, "f"):
		return single
	case strings.ContainsAny(text, "lqf"):
		return otherReal
	}
	return double
}

// deduce gives a variable declared as "auto x = value" the value's type, if that is a number.
func (u *unit) deduce(v declarator) {
	if u.at(v.initializer.first) == "=" && v.levels == 0 {
		if v.number = u.numberOf(span{v.initializer.first + 1, u.find(v.initializer, ";")}); v.number != notNumber {
			v.shape, v.nested = scalar, false
		}
	}
}
