package translator

import (
	"slices"
	"sort"
	"strings"
)

// use is one mention of a variable.
type use struct {
	at       int
	postfix  span // Its subscripts and members.
	indirect bool // It reaches an element, a member or a pointee.
	operator int  // The assignment or increment applied to it, or 0.
	assigned bool // It is "x = ...".
	changed  bool // The variable itself is written.
	escapes  bool // Its address is taken, or may be.
}

func (x use) stores() bool { return x.operator > 0 && x.indirect }

var (
	assignments = setOf("= += -= *= /= %= &= |= ^= <<= >>= ++ --")
	// mathFunctions read their arguments and nothing else. A suffix "f" or "l" may follow.
	mathFunctions = setOf(`abs labs llabs fabs fmax fmin max min sqrt cbrt pow exp exp2 expm1 log log2 log10 log1p sin cos
		tan asin acos atan atan2 sinh cosh tanh floor ceil round trunc fmod hypot fma erf erfc copysign`)
)

// isMathFunction reports whether token i names a function of the standard library's, and nothing of the user's.
func (u *unit) isMathFunction(i int) bool {
	name := strings.TrimPrefix(u.at(i), "__builtin_")
	if !mathFunctions[name] && !mathFunctions[strings.TrimSuffix(name, "f")] && !mathFunctions[strings.TrimSuffix(name, "l")] {
		return false
	}
	if u.resolved[i] != nil || u.at(i-1) == "." || u.at(i-1) == "->" {
		return false
	}
	if u.at(i-1) == "::" && u.kind(i-2) == identifier && !u.isKeyword(i-2) {
		return u.at(i-2) == "std"
	}
	if declared := u.functions[u.at(i)]; !u.options.CPlusPlus { // C reserves the names, so a prototype is the library's.
		return name != "min" && name != "max" && declared.bodies() == 0
	}
	return u.functions[u.at(i)] == nil
}

// isCall reports whether the parenthesis at open holds the arguments of a function that may do anything.
func (u *unit) isCall(open int) bool {
	name := u.at(open - 1)
	if u.kind(open-1) != identifier {
		return name == "]" || name == ")" && u.at(int(u.partner[open-1])+1) == "*" || name == ">" && !u.isKeyword(u.beforeAngles(open-1)) && u.beforeAngles(open-1) < open-1
	}
	return !u.isKeyword(open-1) && !scalarTypes[name] && !typeQueries[name] && !attributes[name] && !u.isMathFunction(open-1)
}

// classify works out what is done with the variable at token i.
func (u *unit) classify(i int) use {
	x := use{at: i, postfix: span{i + 1, i + 1}}
	first, end := i, i+1
	for u.at(first-1) == "::" || u.at(first-1) == "->" {
		first -= 2
	}
	for done := false; !done; {
		switch before, next := u.at(first-1), u.at(end); {
		case next == "[":
			x.indirect, end = true, u.after(end)
			x.postfix.end = end
		case next == "." || next == "->":
			x.indirect, end = true, end+2
			x.postfix.end = end
		case (next == "++" || next == "--") && before == "*" && !u.endsOperand(first-2): // As in "*p++".
			x.changed, end = !x.indirect, end+1
		case before == "*" && !u.endsOperand(first-2):
			x.indirect, first = true, first-1
		case before == "(" && next == ")" && !u.endsOperand(first-2) && !u.isKeyword(first-2):
			first, end = first-1, end+1
		default:
			done = true
		}
	}
	switch before, next := u.at(first-1), u.at(end); {
	case assignments[next]:
		x.operator, x.assigned = end, next == "=" && !x.indirect
	case before == "++" || before == "--":
		x.operator = first - 1
	case before == "&" && !u.endsOperand(first-2):
		x.escapes = true
	case u.options.CPlusPlus:
		x.escapes = u.mayBindReference(span{first, end})
	}
	x.changed = x.changed || x.operator > 0 && !x.indirect
	return x
}

// mayBindReference reports whether an operand is a whole argument, or initialises a reference.
func (u *unit) mayBindReference(operand span) bool {
	const longestArguments = 256
	before, next := u.at(operand.first-1), u.at(operand.end)
	if next == "(" || before == "=" && u.at(operand.first-3) == "&" || before == ">>" && next == ";" {
		return true
	}
	if before != "(" && before != "," || next != ")" && next != "," {
		return false
	}
	for i := operand.end; i < operand.end+longestArguments && u.at(i) != ";"; i = u.after(i) {
		if u.at(i) == ")" {
			return u.isCall(int(u.partner[i]))
		}
	}
	return false
}

// mentions returns the tokens within text that name s.
func (s *symbol) mentions(text span) []int {
	first := sort.SearchInts(s.uses, text.first)
	return s.uses[first:max(first, sort.SearchInts(s.uses, text.end))]
}

// anyUse reports whether some use of s within text satisfies the test.
func (u *unit) anyUse(s *symbol, text span, test func(use) bool) bool {
	return slices.ContainsFunc(s.mentions(text), func(i int) bool { return test(u.classify(i)) })
}

// symbolsIn returns the variables that text mentions, in order of first use.
func (u *unit) symbolsIn(text span) []*symbol {
	var symbols []*symbol
	for i := text.first; i < text.end; i++ {
		if s := u.resolved[i]; s != nil && s.mentions(text)[0] == i {
			symbols = append(symbols, s)
		}
	}
	return symbols
}

// outerSymbols returns the variables that text mentions and does not declare.
func (u *unit) outerSymbols(text span) []*symbol {
	return slices.DeleteFunc(u.symbolsIn(text), func(s *symbol) bool { return !s.outside(text) })
}

// isValue reports whether text uses s as a whole, and s is not known to be a pointer or an object.
// That says how to move s, and not what its operators do.
func (u *unit) isValue(s *symbol, text span) bool {
	return s.shape == scalar || s.shape == unknown && !u.anyUse(s, text, func(x use) bool { return x.indirect })
}

func (u *unit) changes(s *symbol, text span) bool {
	return u.anyUse(s, text, func(x use) bool { return x.changed })
}

func (u *unit) isRead(s *symbol, text span) bool {
	return u.anyUse(s, text, func(x use) bool { return !x.assigned })
}

// mayChange reports whether text may write s itself, as opposed to what s points to.
func (u *unit) mayChange(s *symbol, text span) bool {
	return !s.constant && u.anyUse(s, text, func(x use) bool {
		return x.changed || x.escapes && !x.indirect && (s.shape == scalar || u.at(x.at-1) == "&")
	})
}

// isPassedWhole reports whether s is of unknown type, and a function that text calls may write it.
func (u *unit) isPassedWhole(s *symbol, text span) bool {
	return u.options.CPlusPlus && s.shape == unknown && !s.constant && u.isValue(s, text) &&
		u.anyUse(s, text, func(x use) bool { return x.escapes && u.at(x.at+1) != "(" })
}

// mayStore reports whether text may write the elements or members of s.
func (u *unit) mayStore(s *symbol, text span) bool {
	return !s.constant && u.anyUse(s, text, func(x use) bool { return x.operator > 0 || x.escapes || !x.indirect })
}

// isReadOnly reports whether no valid program changes any byte of s. That is not so for what a
// reference or a pointer to const names, or for an object of a class, which may have mutable members.
func (u *unit) isReadOnly(s *symbol) bool {
	return s.constant && !s.reference && !s.member && (s.shape == scalar || s.shape == array || s.shape == aggregate) &&
		(s.number != notNumber || !u.options.CPlusPlus || s.class != nil && u.isPlainData(s.class))
}

// isPlainData reports whether a class holds only numbers and pointers that are not mutable.
func (u *unit) isPlainData(c *class) bool {
	if u.at(c.open-2) != "struct" && u.at(c.open-1) != "struct" || u.holdsWord(u.inside(c.open), setOf("mutable union")) {
		return false
	}
	for _, member := range u.members(c.open, c.outer).symbols {
		if member.isVariable() && member.number == notNumber && member.shape != pointer {
			return false
		}
	}
	return true
}

// implicitAction returns how an object with no data clause moves (OpenACC 2.7, section 2.6.2).
func (u *unit) implicitAction(s *symbol) string {
	if u.isReadOnly(s) {
		return "copyin"
	}
	return "copy"
}

// mayBePresent reports whether a scalar can have a copy on the device that differs from the host's.
func (u *unit) mayBePresent(s *symbol) bool {
	present, known := u.presence[s]
	if !known {
		present = !s.constant && (s.static || s.reference || s.member || s.inClause ||
			u.anyUse(s, span{0, len(u.tokens)}, func(x use) bool { return x.escapes && !x.indirect }))
		u.presence[s] = present
	}
	return present
}
