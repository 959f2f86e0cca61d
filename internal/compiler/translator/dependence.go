package translator

import (
	"fmt"
	"slices"

	"ferry/internal/compiler/openacc"
)

// findDependence returns why the iterations of an "auto" loop might depend on each other, or "" if
// they provably do not. Whatever it does not understand counts as a dependence.
func (u *unit) findDependence(l *loop) string {
	body, counters := l.body(), u.counters(l)
	if slices.Contains(counters, nil) || u.leavesEarly(body, "goto") {
		return openacc.Uncountable
	}
	if why := u.findOpaqueEffect(body); why != "" {
		return why
	}
	if name := u.findUnknownType(l); name != "" {
		return fmt.Sprintf("the type of '%s' may have operators of its own", name)
	}
	for _, s := range u.symbolsIn(l.span) {
		if slices.Contains(counters, s) || openacc.Reduces(reductionsOf(l.directive), s) {
			continue
		}
		if s.outside(l.span) && u.mayChange(s, l.span) && !u.isSeparable(l, s) {
			return fmt.Sprintf("'%s' carries a value from one iteration to the next", s.name)
		}
		if u.anyUse(s, body.span, use.stores) && !isLocalObject(s, l) {
			if why := u.findArrayDependence(l, s, counters); why != "" {
				return why
			}
		}
	}
	return ""
}

// isLocalObject reports whether each iteration has its own s, and reaches nothing else through it.
func isLocalObject(s *symbol, l *loop) bool {
	return !s.outside(l.span) && !s.static && !s.reference && (s.shape == scalar || s.shape == array && !s.nested)
}

// findOpaqueEffect looks for calls, and for accesses that belong to no known variable.
func (u *unit) findOpaqueEffect(body *statement) string {
	explained := map[int]bool{}
	body.walk(func(s *statement) bool {
		initializers := s.evaluated
		if s.init != nil {
			initializers = s.init.evaluated
		}
		for _, initializer := range initializers {
			explained[initializer.first] = true
		}
		return true
	})
	for i := body.first; i < body.end; i++ {
		if s := u.resolved[i]; s != nil {
			x := u.classify(i)
			explained[x.operator] = !s.reference || s.outside(body.span)
			for n := x.postfix.first; n < x.postfix.end; n = u.after(n) {
				explained[n] = true
			}
		}
	}
	for i := body.first; i < body.end; i++ {
		switch {
		case u.at(i) == "(" && u.isCall(i) && !explained[i]:
			return fmt.Sprintf("it calls '%s'", u.at(u.beforeAngles(i-1)))
		case (assignments[u.at(i)] || u.at(i) == "[" || u.at(i) == "->" && u.at(i-1) != "this") && !explained[i]:
			return "it reaches memory in a way that cannot be analysed"
		}
	}
	return ""
}

// findUnknownType returns a name in a C++ loop that may hide a call of an operator or a constructor.
func (u *unit) findUnknownType(l *loop) (name string) {
	if !u.options.CPlusPlus {
		return ""
	}
	body := l.body()
	for i := body.first; i < body.end; i++ {
		named, isName := u.nonVariables[i]
		switch s := u.resolved[i]; {
		case s != nil && !openacc.Reduces(reductionsOf(l.directive), s):
			t, _ := u.postfix(s.valueType, i+1, body.end)
			for n := i - 1; u.at(n) == "*" && !u.endsOperand(n-1); n-- {
				t = t.element()
			}
			if !u.hasBuiltInOperators(t) {
				return s.name
			}
		case isName && !u.isMathFunction(i) && (named == nil || !u.hasBuiltInOperators(named.valueType)):
			return u.at(i)
		}
	}
	body.walk(func(s *statement) bool {
		for _, v := range s.declarators() {
			if v.shape != pointer && v.number == notNumber {
				name = v.name
			}
		}
		return name == ""
	})
	return name
}

// isSeparable reports whether each iteration can work on its own copy of a scalar.
func (u *unit) isSeparable(l *loop, s *symbol) bool {
	body := l.body()
	if s.shape != pointer && !u.isValue(s, l.span) || s.member || s.reference && u.hasOtherNames(l, s) || len(s.mentions(l.span)) > len(s.mentions(body.span)) {
		return false
	}
	return l.use(s).Separates()
}

// hasOtherNames reports whether the loop uses anything that a reference may be bound to.
func (u *unit) hasOtherNames(l *loop, reference *symbol) bool {
	return slices.ContainsFunc(u.outerSymbols(l.span), func(s *symbol) bool {
		mayMatch := s.number == reference.number || s.number == notNumber
		isUnreachable := s.shape == scalar && !s.reference && !s.static && !s.member && !u.mayBePresent(s)
		return s != reference && mayMatch && !s.restricted && !isUnreachable
	})
}

// findArrayDependence checks an array that the loop writes: different iterations must touch
// different elements, and no other name may reach it.
func (u *unit) findArrayDependence(l *loop, written *symbol, counters []*symbol) string {
	body := l.body().span
	first := u.classify(written.mentions(body)[0])
	subscripts := u.subscripts(written, first)
	for _, counter := range counters {
		if !written.outside(l.span) || written.shape == aggregate || !slices.ContainsFunc(subscripts, func(subscript span) bool {
			position := slices.Index(subscripts, subscript)
			return u.followsCounter(l, subscript, counter) && !u.anyUse(written, l.span, func(x use) bool {
				others := u.subscripts(written, x)
				return position >= len(others) || !u.same(others[position], subscript)
			})
		}) {
			return fmt.Sprintf("different iterations may use the same element of '%s'", written.name)
		}
	}
	for _, other := range u.symbolsIn(l.span) {
		if other == written || u.isValue(other, l.span) && !other.reference || isLocalObject(other, l) {
			continue
		}
		distinct := written.isObject() && other.isObject() && !u.anyUse(other, l.span, func(x use) bool { return u.subscripts(other, x) == nil })
		if !other.outside(l.span) || !distinct && !written.restricted && !other.restricted {
			return fmt.Sprintf("'%s' and '%s' may overlap", written.name, other.name)
		}
	}
	return ""
}

func (s *symbol) isObject() bool { return s.shape == array && !s.reference }

// subscripts returns the leading subscripts of a use, or nil if it may follow a second pointer.
func (u *unit) subscripts(s *symbol, x use) []span {
	var subscripts []span
	i := x.postfix.first
	for ; i < x.postfix.end && u.at(i) == "["; i = u.after(i) {
		subscripts = append(subscripts, u.inside(i))
	}
	for ; i < x.postfix.end && u.at(i) == "."; i += 2 {
		continue
	}
	if i < x.postfix.end || s.nested && len(subscripts) > 1 || x.escapes || u.at(x.at-1) == "*" && !u.endsOperand(x.at-2) {
		return nil
	}
	return subscripts
}

// followsCounter reports whether a subscript is the counter plus terms that the loop leaves alone.
func (u *unit) followsCounter(l *loop, subscript span, counter *symbol) bool {
	mentions := counter.mentions(subscript)
	if len(mentions) != 1 || u.holdsAny(subscript, looserThanSum) || u.find(subscript, counter.name) != mentions[0] {
		return false
	}
	isEdge := func(i int) bool { return !subscript.contains(i) || u.at(i) == "+" || u.at(i) == "-" }
	return isEdge(mentions[0]-1) && isEdge(mentions[0]+1) && !slices.ContainsFunc(u.symbolsIn(subscript), func(s *symbol) bool {
		return s != counter && (!s.outside(l.span) || !u.isValue(s, l.span) || u.mayChange(s, l.span))
	})
}
