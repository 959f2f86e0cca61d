package translator

import (
	"slices"
	"strconv"
	"strings"

	"ferry/internal/compiler/openacc"
)

// loop is a "for" statement that could run in parallel, and what was decided about it.
type loop struct {
	openacc.Loop[*symbol]
	span      // From after its directive to its end.
	kernel    *kernel
	directive *directive   // Nil for a bare loop in a kernels construct.
	statement *statement   // Includes the directive.
	nest      []*statement // The "for" statements that form one iteration space.
	inner     []*loop
	merged    []*loop // Inner loops that became part of the nest.
}

func (l *loop) body() *statement { return l.nest[len(l.nest)-1].body() }

// anyLoop reports whether the test holds for one of the loops, or for one inside them.
func anyLoop(loops []*loop, test func(*loop) bool) bool {
	return slices.ContainsFunc(loops, func(l *loop) bool { return test(l) || anyLoop(l.inner, test) })
}

func eachLoop(loops []*loop, visit func(*loop)) {
	anyLoop(loops, func(l *loop) bool { visit(l); return false })
}

// findLoops returns the outermost loops in code, each with those inside it.
func (u *unit) findLoops(k *kernel, code *statement, repeated bool) []*loop {
	var loops []*loop
	code.walk(func(s *statement) bool {
		switch {
		case s.directive != nil && s.directive.isLoop(), s.kind == forStatement && k.automatic():
			if l := u.newLoop(k, s, repeated); l != nil {
				loops = append(loops, l)
			}
			return false
		case (s.kind == forStatement || s.kind == loopStatement) && !repeated:
			loops = append(loops, u.findLoops(k, s.body(), true)...)
			return false
		}
		return true
	})
	return loops
}

func (u *unit) newLoop(k *kernel, s *statement, repeated bool) *loop {
	d := s.directive
	l := &loop{span: s.span, kernel: k, statement: s, directive: d}
	l.Loop = openacc.Loop[*symbol]{Code: l, Asked: reductionsOf(d), Repeated: repeated, Clauses: openacc.Clauses{
		Directive: d != nil, Gang: d.has("gang"), Worker: d.has("worker"), Vector: d.has("vector"),
		Seq: d.has("seq"), Auto: d.has("auto"), Independent: d.has("independent"), Private: d.has("private"),
	}}
	next := s
	if l.directive != nil {
		l.first++
		for next = s.body(); u.isHint(next); {
			next = next.body()
		}
		if next.kind != forStatement {
			u.fail(l.directive, "'%s' must be followed by a for loop", l.directive.name)
			return nil
		}
	}
	l.nest, l.Line = []*statement{next}, int(u.tokens[next.first].line)
	for depth, c := u.nestDepth(l.directive); len(l.nest) < depth; {
		if next = u.nestedFor(l.body(), c.arguments[0].label == "force"); next == nil {
			u.failIn(l.directive, c.at, "'%s' needs %d tightly nested loops, with no directive between them", c.name, depth)
			return nil
		}
		l.nest = append(l.nest, next)
	}
	l.Dependence = openacc.WhySequential(k.Construct, l.Clauses, u.findFlaw(l), func() string { return u.findDependence(l) })
	l.inner = u.findLoops(k, l.body(), l.Dependence != "")
	u.mergeInner(k, l)
	return l
}

// nestDepth returns how many loops a directive applies to, and the clause that says so.
func (u *unit) nestDepth(d *directive) (int, *clause) {
	depth, deepest := 1, d.clause("collapse", "tile")
	if c := d.clause("collapse"); c != nil {
		count, err := strconv.Atoi(strings.Trim(c.value(), "() uUlL"))
		if err != nil || count < 1 {
			u.failIn(d, c.at+2, "'collapse' needs a positive integer literal, not '%s'", c.value())
		}
		depth, deepest = max(1, count), c
	}
	if c := d.clause("tile"); c != nil && len(c.arguments) > depth {
		depth, deepest = len(c.arguments), c
	}
	return depth, deepest
}

// nestedFor returns the only statement of body if that is a for loop. With force, other statements may surround it.
func (u *unit) nestedFor(body *statement, force bool) *statement {
	if body = u.unwrapped(body); body.kind == forStatement {
		return body
	}
	if n := slices.IndexFunc(body.children, func(s *statement) bool { return s.kind == forStatement }); force && n >= 0 && body.kind == blockStatement {
		return body.children[n]
	}
	return nil
}

// findFlaw returns what in a loop's form keeps it from running in parallel, or "".
func (u *unit) findFlaw(l *loop) string {
	switch {
	case slices.ContainsFunc(l.nest, func(s *statement) bool { return !s.ranged && u.counter(s) == nil }):
		return openacc.Uncountable
	case u.leavesEarly(l.body(), "break", "return"):
		return openacc.EndsEarly
	}
	return ""
}

var (
	comparisons          = setOf("< <= > >= !=")
	looserThanComparison = setOf("== & ^ | && || ? = ,")
)

// counter returns the variable of a loop in OpenMP's canonical form, or nil for any other loop.
func (u *unit) counter(s *statement) *symbol {
	equals := u.find(s.init.span, "=")
	if s.ranged || equals == s.init.end || u.holdsAny(span{equals, s.init.end}, map[string]bool{",": true}) {
		return nil
	}
	name, step := u.at(equals-1), s.step
	var counter *symbol
	if first, last := s.test.first, s.test.end-1; u.at(first) == name && comparisons[u.at(first+1)] {
		counter = u.resolved[first]
	} else if u.at(last) == name && comparisons[u.at(last-1)] {
		counter = u.resolved[last]
	}
	if counter == nil || counter.asNumber() >= single || s.init.kind != declarationStatement && s.init.first != equals-1 || u.holdsAny(s.test, looserThanComparison) {
		return nil
	}
	a := u.accumulation(step, counter)
	if a.operator != "+" || a.uses != len(counter.mentions(step)) || u.changes(counter, s.body().span) {
		return nil
	}
	if u.numberOf(a.value) >= single || u.numberOf(u.limit(s, counter)) >= single { // OpenMP would round them.
		return nil
	}
	return counter
}

// limit returns what a loop's test compares its counter with.
func (u *unit) limit(s *statement, counter *symbol) span {
	if u.resolved[s.test.first] == counter {
		return span{s.test.first + 2, s.test.end}
	}
	return span{s.test.first, s.test.end - 2}
}

// mergeInner makes one iteration space of tightly nested parallel loops with independent bounds.
func (u *unit) mergeInner(k *kernel, l *loop) {
	if len(l.inner) != 1 || u.unwrapped(l.body()) != l.inner[0].statement || l.nest[0].ranged || !k.CanMerge(&l.Loop, &l.inner[0].Loop) {
		return
	}
	inner := l.inner[0]
	for _, s := range inner.nest {
		if s.ranged || !u.hasFixedBounds(s, l.span) {
			return
		}
	}
	l.nest, l.inner = append(l.nest, inner.nest...), inner.inner
	l.merged = append([]*loop{inner}, inner.merged...)
}

// hasFixedBounds reports whether the header of s means the same everywhere within outer.
func (u *unit) hasFixedBounds(s *statement, outer span) bool {
	for i := s.header.first; i < s.header.end; i++ {
		if u.at(i) == "[" || u.at(i) == "(" && u.isCall(i) {
			return false
		}
	}
	counter := u.counter(s)
	return !slices.ContainsFunc(u.symbolsIn(s.header), func(v *symbol) bool {
		return v != counter && (!v.outside(outer) || u.changes(v, outer))
	})
}

// counters returns the variables of the loops of the nest.
func (u *unit) counters(l *loop) []*symbol {
	var all []*symbol
	for _, s := range l.nest {
		all = append(all, u.counter(s))
	}
	return all
}

// privates returns the items of the private clauses of the loop, and of those merged into it.
func (l *loop) privates() []*variable {
	all := l.directive.variables("private")
	for _, inner := range l.merged {
		all = append(all, inner.directive.variables("private")...)
	}
	return all
}
