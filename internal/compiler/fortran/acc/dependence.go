package acc

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"ferry/internal/compiler/fortran/fir"
	"ferry/internal/compiler/fortran/mlir"
	"ferry/internal/compiler/openacc"
)

// findDependence returns why the iterations of an "auto" loop might depend on each other, or "" if
// they provably do not. Whatever it does not understand counts as a dependence.
func (l *loop) findDependence() string {
	all := l.usesIn(l.op)
	if why := l.findOpaqueEffect(all); why != "" && !l.isConcurrent {
		return why
	}
	for _, v := range all.order {
		if v.Within(l.op) && !v.isPointer() || openacc.Reduces(l.Asked, v) {
			continue
		}
		if (v.isScalar() || v.isPointer()) && all.changes(v) && !v.Within(l.op) && !l.separates(l.use(v, all)) {
			return fmt.Sprintf("'%s' carries a value from one iteration to the next", v)
		}
		for _, a := range all.of[v] {
			find := l.findOverlap
			if l.isConcurrent {
				find = l.findScratch
			}
			if !a.writes || a.isOwn() && (v.isPointer() || v.isScalar() && l.isConcurrent) {
				continue
			}
			if why := find(a, all); why != "" {
				return why
			}
		}
	}
	return ""
}

// separates adds to the common rule that an iteration of a DO CONCURRENT may set a flag.
func (l *loop) separates(u openacc.Use[*variable]) bool {
	return u.Separates() || l.isConcurrent && !u.Read
}

// findOpaqueEffect looks for calls, and for stores that belong to no known variable.
func (l *loop) findOpaqueEffect(all *uses) string {
	writesVisibly := slices.ContainsFunc(all.order, func(v *variable) bool { return all.writes(v) && !v.isLocal() && (v.global != nil || v.hasOtherNames()) })
	for o := range l.op.Walk() {
		switch {
		case o.Is("fir.call", "fir.dispatch") && (!isHarmless(l.Module, o) || isPureFunction(o) && writesVisibly):
			return fmt.Sprintf("it calls '%s'", fir.SourceName(o.Text("callee")+o.Text("method")))
		case o.Is("hlfir.assign", "fir.store") && l.placeOf(o.Operands[1]).variable == nil && !o.Operands[1].Within(l.op):
			return "it reaches memory in a way that cannot be analysed"
		}
	}
	return ""
}

// findOverlap checks a part that the loop writes: different iterations must touch different
// elements, and no other name may reach it.
func (l *loop) findOverlap(written access, all *uses) string {
	var group [][]sum
	for _, v := range all.order {
		for _, a := range all.of[v] {
			switch {
			case a.descriptor && !written.descriptor || !a.mayOverlap(written.place) || v == written.variable && v.isScalar():
			case v != written.variable || !strings.HasPrefix(a.components, written.components) && !strings.HasPrefix(written.components, a.components):
				return fmt.Sprintf("'%s' and '%s' may overlap", written.variable, v)
			default:
				group = append(group, l.subscripts(a, all))
			}
		}
	}
	for _, counter := range l.op.Body().Arguments {
		if group != nil && !slices.ContainsFunc(indices(len(group[0])), func(n int) bool {
			return group[0][n].follows(counter) && !slices.ContainsFunc(group, func(other []sum) bool { return n >= len(other) || !maps.Equal(other[n], group[0][n]) })
		}) {
			return fmt.Sprintf("different iterations may use the same element of '%s'", written.variable)
		}
	}
	return ""
}

func indices(count int) (all []int) {
	for i := range count {
		all = append(all, i)
	}
	return all
}

// sum is a subscript, as the factor of each of its terms. The term "" is 1. A nil sum is not known.
type sum map[string]int

// varying starts the terms that can differ between iterations, and within one.
const varying = "~"

func (s sum) plus(factor int, other sum) sum {
	if s == nil || other == nil {
		return nil
	}
	total := maps.Clone(s)
	for term, n := range other {
		if total[term] += factor * n; total[term] == 0 {
			delete(total, term)
		}
	}
	return total
}

func termOf(counter *value) string { return fmt.Sprintf("%s%p", varying, counter) }

// follows reports whether the sum is a multiple of the counter, plus terms that the loop leaves alone.
func (s sum) follows(counter *value) bool {
	for term := range s {
		if strings.Contains(term, varying) && term != termOf(counter) {
			return false
		}
	}
	return s[termOf(counter)] != 0
}

// subscripts returns those of an access, from the variable on. An element of a section has the array's own.
func (l *loop) subscripts(a access, all *uses) (found []sum) {
	if a.inexact || a.variable.isPointer() && all.changes(a.variable) {
		return nil
	}
	type triplet struct {
		at          int
		first, step sum
	}
	var open []triplet
	for _, step := range a.steps {
		values, isInSection := step.Segments()[2], open != nil && !step.Has("component")
		pending := open
		if isInSection {
			open = nil
		}
		_, kinds, _ := strings.Cut(mlir.Inside(step.Attribute("is_triplet")), ":")
		for n, kind := range mlir.Split(kinds) {
			at, subscript := len(found), l.sumOf(values[0], all)
			if isInSection {
				t := pending[n]
				if at, subscript = t.at, t.first.plus(t.step[""], subscript.plus(-1, sum{"": 1})); len(t.step) != 1 || t.step[""] == 0 {
					subscript = nil
				}
			} else {
				found = append(found, nil)
			}
			if kind == "false" {
				found[at], values = subscript, values[1:]
				continue
			}
			next := triplet{at, subscript, l.sumOf(values[2], all)}
			if values = values[3:]; isInSection {
				next.step = nil
			}
			open = append(open, next)
		}
	}
	return found
}

func (l *loop) sumOf(v *value, all *uses) sum {
	if n, isConstant := fir.ConstantOf(v); isConstant {
		return sum{}.plus(n, sum{"": 1})
	}
	switch o := v.Op; {
	case o.Is("fir.convert", "hlfir.no_reassoc") && fir.IsInteger(o.Operands[0].Type) && fir.Width(v.Type) >= min(fir.Width(o.Operands[0].Type), 32):
		return l.sumOf(o.Operands[0], all)
	case o.Is("arith.addi"):
		return l.sumOf(o.Operands[0], all).plus(1, l.sumOf(o.Operands[1], all))
	case o.Is("arith.subi"):
		return l.sumOf(o.Operands[0], all).plus(-1, l.sumOf(o.Operands[1], all))
	case o.Is("arith.muli"):
		for i, factor := range o.Operands {
			if n, isConstant := fir.ConstantOf(factor); isConstant {
				return sum{}.plus(n, l.sumOf(o.Operands[1-i], all))
			}
		}
	}
	return sum{spelling(v, func(v *value) string { return l.identify(v, all) }): 1}
}

// identify returns a term for a value that may differ from another that is computed alike, or "".
func (l *loop) identify(v *value, all *uses) string {
	isOpaque := v.Op == nil || v.Op.Regions != nil || v.Op.Is("fir.call", "fir.alloca", "hlfir.apply", privateCopy)
	changing := all
	if !v.Within(l.op) {
		changing = l.region.uses
	}
	if !isOpaque && !slices.ContainsFunc(l.accessesOf(v.Op), changing.disturbs) {
		return ""
	}
	if v.Within(l.op) {
		return termOf(v)
	}
	return fmt.Sprintf("%p", v)
}

// spelling returns a text that is the same for values that are computed alike. identify may give a value its own.
func spelling(v *value, identify func(*value) string) string {
	if identify != nil {
		if own := identify(v); own != "" {
			return own
		}
	}
	if v.Op == nil || v.Op.Is("hlfir.declare", "fir.alloca", "fir.call") {
		return fmt.Sprintf("%p", v)
	}
	text := fmt.Sprint(v.Op.Name, slices.Index(v.Op.Results, v), v.Op.Properties, "(")
	for _, operand := range v.Op.Operands {
		if text += spelling(operand, identify) + ","; len(text) > longestSpelling {
			return termOf(v)
		}
	}
	return text + ")"
}

const longestSpelling = 1 << 14
