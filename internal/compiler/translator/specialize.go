package translator

import (
	"fmt"
	"slices"
	"strings"

	"ferry/internal/compiler/openacc"
)

// families are what a template's type parameters usually stand for.
var families = []struct {
	number      number
	test, words string
}{
	{double, "__ferry_acc_is_real", "float or double"},
	{integer, "__ferry_acc_is_integer", "an integer"},
}

// specialize adds versions of a compute construct for the instantiations in which its type parameters
// are plain numbers, where that lets more run in parallel. Clang picks one with "if constexpr".
func (u *unit) specialize(s *statement, outer dataScope) {
	dependents, types := u.dependents(s)
	// A second copy would define a label twice, or have a static variable of its own.
	if types == nil || u.options.BeforeCPlusPlus11 || declaresStatic(s) || u.holdsLabel(s) {
		return
	}
	general, ok := u.rehearse(s, outer)
	for _, family := range families {
		restore := u.assume(s, dependents, family.number)
		special, _ := u.rehearse(s, outer)
		if restore(); !ok || special.plan == general.plan {
			continue
		}
		var tests []string
		for _, t := range types {
			tests = append(tests, fmt.Sprintf("%s<const %s>::value", family.test, t))
		}
		u.edits.wrap(s.span, fmt.Sprintf("if constexpr (%s)", strings.Join(tests, " && ")))
		u.edits.insertVerbatim(s.first, special.text+" else")
		for _, remark := range special.remarks {
			remark.Message = fmt.Sprintf("where the template's types are %s, %s", family.words, remark.Message)
			u.remarks = append(u.remarks, remark)
		}
	}
}

// dependents returns the names in code whose types are built from type parameters, and how to spell those parameters there.
func (u *unit) dependents(code *statement) (symbols []*symbol, types []string) {
	all := u.symbolsIn(code.span)
	for i := code.first; i < code.end; i++ {
		all = append(all, u.nonVariables[i])
	}
	seen := map[*symbol]bool{}
	for _, s := range all {
		if s == nil || s.parameter == nil || seen[s] {
			continue
		}
		spelling := s.parameter.name
		if code.directive.scope.lookup(spelling) != s.parameter { // A member's, in a function defined outside its class.
			if !s.member {
				continue
			}
			spelling = fmt.Sprintf("__typeof__(%s%s)", strings.Repeat("*", s.levels), s.name)
		}
		symbols = append(symbols, s)
		if seen[s] = true; !slices.Contains(types, spelling) {
			types = append(types, spelling)
		}
	}
	return symbols, types
}

// assume makes numbers of the type parameters of the symbols, until restore is called.
func (u *unit) assume(code *statement, symbols []*symbol, n number) (restore func()) {
	before := map[*symbol]symbol{}
	for _, s := range symbols {
		before[s] = *s
		if s.number, s.nested = n, s.levels > 1; s.levels == 0 {
			s.shape = scalar
		}
	}
	code.walk(func(s *statement) bool {
		for _, v := range s.declarators() {
			if v.deduced {
				before[v.symbol] = *v.symbol
				u.deduce(v)
			}
		}
		return true
	})
	return func() {
		for s, saved := range before {
			*s = saved
		}
	}
}

// rehearsal is a translation of a construct that has left no trace in the unit.
type rehearsal struct {
	text, plan string
	remarks    []openacc.Remark
}

func (u *unit) rehearse(s *statement, outer dataScope) (result rehearsal, ok bool) {
	earlier, remarks, errors := u.edits, u.remarks, len(u.errors)
	u.edits, u.remarks = edits{}, nil
	for i := s.first; i < s.end; i++ {
		if e := earlier[i]; e != nil && e.replaced {
			u.edits.replace(i, e.replacement)
		}
	}
	for _, k := range u.translateCompute(s, outer).kernels {
		eachLoop(k.loops, func(l *loop) { result.plan += fmt.Sprint(l.first, l.Gangs, l.Threads) })
	}
	var text strings.Builder
	u.writeEdited(&text, u.tokens[s.first].offset, u.tokens[s.end-1].end())
	result.text, result.remarks, ok = text.String(), u.remarks, len(u.errors) == errors
	u.edits, u.remarks, u.errors = earlier, remarks, u.errors[:errors]
	return result, ok
}

func (u *unit) holdsLabel(code *statement) (found bool) {
	code.walk(func(s *statement) bool {
		found = found || u.isLabel(s)
		return !found
	})
	return found
}
