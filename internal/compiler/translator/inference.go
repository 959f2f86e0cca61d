package translator

import (
	"fmt"
	"slices"
	"strings"
)

// The specification leaves a pointer's target alone unless a clause names it. Other compilers copy
// the part that the loops reach, and programs rely on that. So does this file, when that part is exact.

// access is a subscript of a pointer, and the counted loops around it.
type access struct {
	subscript span
	loops     []countedLoop
	certain   bool // It happens in every iteration of those loops.
}

// countedLoop is a loop whose counter goes up by one between bounds that the host can evaluate.
type countedLoop struct {
	statement   *statement
	counter     *symbol
	first, last string
}

// inferSections adds an item for each pointer that has no clause and a known extent.
func (r *region) inferSections() {
	text := r.statement.span
	if r.data.defaults != "" {
		return
	}
	for _, s := range r.outerSymbols(text) {
		if s.shape != pointer || s.member || s.onDevice != "" || r.data.find(s) != nil || r.isQualified(s, text) {
			continue
		}
		if accesses := r.exactAccesses(s); accesses != nil {
			r.addInferred(s, accesses)
		}
	}
}

// exactAccesses returns accesses whose extents together are all that the region reaches through s, or nil.
func (r *region) exactAccesses(s *symbol) []access {
	const mostAccesses = 256
	text := r.statement.span
	if len(s.mentions(text)) > mostAccesses || r.anyUse(s, text, func(x use) bool { return r.subscripts(s, x) == nil }) {
		return nil
	}
	var certain, uncertain []access
	for _, i := range s.mentions(text) {
		a := r.accessAt(r.statement, i, access{subscript: r.subscripts(s, r.classify(i))[0], certain: true})
		if a.certain && r.isLinear(a) {
			certain = append(certain, a)
		} else {
			uncertain = append(uncertain, a)
		}
	}
	for _, a := range uncertain {
		if !slices.ContainsFunc(certain, func(b access) bool { return r.covers(b, a) }) {
			return nil
		}
	}
	return certain
}

// accessAt fills in what the statements between code and token i say about an access there.
func (r *region) accessAt(code *statement, i int, a access) access {
	n := slices.IndexFunc(code.children, func(child *statement) bool { return child.contains(i) })
	if n < 0 {
		for before := code.first; before < i; before++ {
			a.certain = a.certain && !startsCondition[r.at(before)]
		}
		a.certain = a.certain && code.kind != forStatement && code.kind != loopStatement
		return a
	}
	if l, counted := r.countLoop(code); counted {
		a.loops = append(slices.Clip(a.loops), l)
	} else if code.kind != blockStatement && code.kind != directiveStatement && !r.isHint(code) {
		a.certain = false
	}
	return r.accessAt(code.children[n], i, a)
}

var startsCondition = setOf("? && || { sizeof")

func (r *region) countLoop(s *statement) (countedLoop, bool) {
	if s.kind != forStatement || s.step.length() != 2 || r.find(s.step, "++") == s.step.end {
		return countedLoop{}, false
	}
	counter, comparison := r.counter(s), r.at(s.test.first+1)
	first, limit := span{r.find(s.init.span, "=") + 1, s.init.end}, span{s.test.first + 2, s.test.end}
	if counter == nil || r.resolved[s.test.first] != counter || comparison != "<" && comparison != "<=" ||
		!r.isFixed(first, nil) || !r.isFixed(limit, nil) || r.leavesEarly(s.body(), "break", "continue", "goto") {
		return countedLoop{}, false
	}
	l := countedLoop{s, counter, "(long)(" + r.spell(first) + ")", "(long)(" + r.spell(limit) + ")"}
	if comparison == "<" {
		l.last = "(" + l.last + " - 1)"
	}
	return l, true
}

var linearOperators = setOf("+ - * ( )")

// isFixed reports whether text is sums and products of the loops' counters and of whole numbers that the region leaves alone.
func (r *region) isFixed(text span, loops []countedLoop) bool {
	for i := text.first; i < text.end; i++ {
		s := r.resolved[i]
		switch {
		case slices.ContainsFunc(loops, func(l countedLoop) bool { return l.counter == s }):
		case s != nil:
			if !s.asNumber().isWhole() || !s.outside(r.statement.span) || r.data.find(s) != nil || s.onDevice != "" || r.mayChange(s, r.statement.span) {
				return false
			}
		case r.unit.kind(i) == identifier:
			if named := r.directive.scope.lookup(r.at(i)); named == nil || !named.enumerator {
				return false
			}
		case !linearOperators[r.at(i)] && (!isDigit(r.at(i)[0]) || literalNumber(r.at(i)) != integer):
			return false
		}
	}
	return !text.empty()
}

// isLinear reports whether a subscript is least and greatest at corners of its loops' iteration space.
func (r *region) isLinear(a access) bool {
	const deepest = 6
	return len(a.loops) <= deepest && r.isFixed(a.subscript, a.loops) &&
		!slices.ContainsFunc(a.loops, func(l countedLoop) bool { return len(l.counter.mentions(a.subscript)) > 1 })
}

// covers reports whether a certain access reaches every element that another may.
func (r *region) covers(certain, other access) bool {
	return len(certain.loops) <= len(other.loops) && slices.Equal(certain.loops, other.loops[:len(certain.loops)]) &&
		r.same(certain.subscript, other.subscript) &&
		slices.Equal(r.resolved[certain.subscript.first:certain.subscript.end], r.resolved[other.subscript.first:other.subscript.end])
}

// addInferred declares the extent of the accesses, and adds it to the construct's data.
func (r *region) addInferred(s *symbol, accesses []access) {
	low, high := r.newName("low"), r.newName("high")
	r.declare("long %s = 0x7fffffffffffffff, %s = -%[1]s;", low, high)
	for _, a := range accesses {
		runs := []string{"1"}
		for _, l := range a.loops {
			runs = append(runs, l.first+" <= "+l.last)
		}
		r.declare("for (int __acc_corner = 0; __acc_corner < %d && %s; __acc_corner++) { const long __acc_at = %s; "+
			"%[4]s = __acc_at < %[4]s ? __acc_at : %[4]s; %[5]s = __acc_at > %[5]s ? __acc_at : %[5]s; }",
			1<<len(a.loops), strings.Join(runs, " && "), r.atCorner(a), low, high)
	}
	action := "copyin"
	if r.anyUse(s, r.statement.span, use.stores) {
		action = "copy"
	}
	ifAny := fmt.Sprintf("%s <= %s ? ", low, high)
	v := &variable{
		text: s.name, base: s.name, root: s.name, symbol: s, clause: &clause{name: action},
		dimensions: []dimension{{ifAny + low + " : 0", fmt.Sprintf("%s%s - %s + 1 : 0", ifAny, high, low)}},
	}
	r.addVariable(v, action, "__ferry_acc_implicit", "__ferry_acc_inferred")
	r.data.variables = append(r.data.variables, v)
	r.remark(s.mentions(r.statement.span)[0], "'%s' has no data clause; unless it is present, the part that the loops reach gets '%s'", s.name, action)
}

// atCorner spells a subscript with each counter at the bound that a bit of __acc_corner selects.
func (r *region) atCorner(a access) string {
	var words []string
	for i := a.subscript.first; i < a.subscript.end; i++ {
		word := r.at(i)
		for n, l := range a.loops {
			if r.resolved[i] == l.counter {
				word = fmt.Sprintf("(__acc_corner & %d ? %s : %s)", 1<<n, l.last, l.first)
			}
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}
