package translator

import (
	"fmt"
	"slices"
	"strings"
)

// translateDeviceCode translates the directives within code, which is part of k. The directive of
// the fused loop is already written.
func (u *unit) translateDeviceCode(k *kernel, code *statement, fused *loop) {
	loops := map[*statement]*loop{}
	eachLoop(k.loops, func(l *loop) {
		loops[l.statement] = l
		for _, inner := range l.merged {
			loops[inner.statement] = nil
		}
	})
	code.walk(func(s *statement) bool {
		for _, lambda := range s.lambdas {
			u.translateRoutine(lambda, lambda.routine)
		}
		for _, child := range s.children {
			u.checkPlacement(s, child)
		}
		l, isLoop := loops[s]
		switch d := s.directive; {
		case l != nil:
			u.translateLoop(k, l, l == fused)
		case d == nil || isLoop:
		case d.name == "atomic" || d.name == "cache":
			if u.checkBody(s) {
				u.translateHint(d)
			}
		case d.name == "routine":
			u.checkLocalRoutine(d)
		case d.name == "loop":
			u.fail(d, "this loop already belongs to the collapse or tile clause of an enclosing loop")
		case k.construct == nil:
			u.fail(d, "'%s' cannot be used in device code, and this function is a routine", d.name)
		case d != k.construct:
			u.fail(d, "'%s' cannot be used inside a compute construct", d.name)
		}
		return true
	})
}

func (u *unit) translateLoop(k *kernel, l *loop, fused bool) {
	u.remark(l.nest[0].first, "%s", k.Describe(&l.Loop))
	for _, v := range l.privates() {
		if v.storage && k.construct == nil {
			u.failIn(l.directive, l.directive.clause("private").at, "a private section of a pointer is not supported in a routine; use a local array for '%s'", v.root)
		}
	}
	switch {
	case !l.IsParallel():
		u.shadowPrivates(l)
	case !fused:
		if l.Gangs && l.Last != nil {
			u.keepLastValues(l)
		}
		var list clauses
		name := u.loopDirective(l, &list)
		u.declareReductions(l.statement.span, &list)
		if l.Gangs && k.construct == nil {
			u.shareAmongAnyGangs(l, name, &list)
		} else {
			// Inside a caller's loop that has one thread, libomp would ask for more than the gang may have, and warn.
			if k.construct == nil && !u.options.ForGPU {
				list.add("num_threads(__ferry_acc_threads())")
			}
			u.edits.insert(l.statement.first, "#pragma omp %s %s", name, &list)
		}
	}
	if l.IsParallel() {
		u.removeHints(l)
		u.copyIfScalar(l)
	}
	if storage := declareStorage(l.privates()); storage != "" {
		u.edits.wrap(l.body().span, storage)
	}
}

// shareAmongAnyGangs writes the gang loop of a routine. Its caller may be the host, or a kernel
// without teams, where "distribute" crashes; so a lone gang gets a loop that does not need it.
func (u *unit) shareAmongAnyGangs(l *loop, name string, list *clauses) {
	oneGang := slices.DeleteFunc(slices.Clone(list.text), func(clause string) bool { return strings.HasPrefix(clause, "dist_schedule") })
	if !l.Threads {
		oneGang = append(oneGang, "num_threads(1)")
	}
	shared, lone := fmt.Sprintf("#pragma omp %s %s", name, list), "#pragma omp parallel for "+strings.Join(oneGang, " ")
	switch {
	case declaresStatic(l.statement): // A second copy of the loop would have a second variable.
		u.edits.wrap(l.statement.span, "if (__ferry_acc_gang() == 0)\n"+lone)
	case u.options.ForGPU: // Every kernel has teams there. The copy keeps the numbers of lambdas those of the host.
		u.repeat(l.statement, "1", shared, lone)
	default:
		u.repeat(l.statement, "__ferry_acc_gangs() > 1", shared, lone)
	}
}

func declaresStatic(code *statement) (found bool) {
	code.walk(func(s *statement) bool {
		found = found || slices.ContainsFunc(s.variables, func(v declarator) bool { return v.static && !v.constant })
		return !found
	})
	return found
}

// keepLastValues does the work of lastprivate for a gang loop, which clang gets wrong on GPUs.
func (u *unit) keepLastValues(l *loop) {
	var before, stores []string
	counters, emptyNest, isLast := u.counters(l), "", "1"
	for n, s := range l.nest {
		emptyNest += fmt.Sprintf("for (%s) ", u.spell(s.header))
		if counters[n] != nil {
			isLast += fmt.Sprintf(" && __extension__({ const __typeof__(%[1]s) __acc_now = %[1]s; __typeof__(%[1]s) %[1]s = __acc_now; %[2]s; !(%[3]s); })",
				counters[n].name, u.spell(s.step), u.spell(s.test))
		}
	}
	for _, s := range l.Last {
		if slices.Contains(counters, s) {
			before = append(before, "if (__ferry_acc_gang() == 0) "+emptyNest+"{}")
			continue
		}
		original, name := u.newName("last"), u.nameOf(s, l.span)
		// Were the pointer const, clang would fold it into the host's address of a global.
		before = append(before, fmt.Sprintf("__typeof__(%[1]s) *%[2]s = &%[1]s;", name, original))
		stores = append(stores, fmt.Sprintf("*%s = %s;", original, name))
	}
	u.edits.wrap(l.statement.span, strings.Join(before, " "))
	if stores != nil {
		u.edits.surround(l.body().span, "", fmt.Sprintf(" if (%s) { %s }", isLast, strings.Join(stores, " ")))
	}
}

// copyIfScalar lets clang give each iteration its own copy of the variables that turn out to be scalars.
func (u *unit) copyIfScalar(l *loop) {
	for _, s := range l.Lent {
		u.edits.wrap(l.body().span, fmt.Sprintf(
			"auto &%[1]s = %[2]s; typename __ferry_acc_own<__typeof__(%[1]s)>::type %[2]s = %[1]s;", u.newName("passed"), s.name))
	}
}

// removeHints drops pragmas such as "unroll" from a parallel nest, where OpenMP allows none.
func (u *unit) removeHints(l *loop) {
	for i := l.first; i < l.nest[len(l.nest)-1].first; i++ {
		if u.kind(i) == otherPragma {
			u.edits.replace(i, "")
		}
	}
}

// shadowPrivates declares the private variables of a sequential loop.
func (u *unit) shadowPrivates(l *loop) {
	var names, declarations []string
	for _, v := range l.privates() {
		if !v.storage {
			names = append(names, v.root)
		}
	}
	if l.directive != nil && l.directive.counter != nil {
		names = append(names, l.directive.counter.name)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		declarations = append(declarations, fmt.Sprintf("__typeof__(%s) %s;", name, name))
	}
	if declarations != nil {
		u.edits.wrap(l.statement.span, strings.Join(declarations, " "))
	}
}

// scratchAttribute copies what may be an object, if OpenMP allows it there: it may have no default
// constructor, or an assignment that keeps part of its state.
func (u *unit) scratchAttribute(s *symbol, mayCopy bool) string {
	if mayCopy && u.options.CPlusPlus && s.shape == unknown {
		return "firstprivate"
	}
	return "private"
}

// loopDirective returns the name of the OpenMP directive for a parallel loop, and adds its clauses.
func (u *unit) loopDirective(l *loop, list *clauses) string {
	if len(l.nest) > 1 {
		list.add("collapse(%d)", len(l.nest))
	}
	for _, v := range l.privates() {
		if !v.storage {
			list.share(v.root, "private(%s)", v.root)
		}
	}
	for _, s := range l.Scratch {
		list.share(s.name, "%s(%s)", u.scratchAttribute(s, l.Threads), u.nameOf(s, l.span))
	}
	for _, s := range l.Last {
		attribute, name := u.scratchAttribute(s, l.Threads && !slices.Contains(u.counters(l), s)), u.nameOf(s, l.span)
		switch {
		case l.Gangs: // See keepLastValues.
			list.share(s.name, "%s(%s)", attribute, name)
		case attribute == "private":
			list.share(s.name, "lastprivate(%s)", name)
		default:
			list.share(s.name, "firstprivate(%s) lastprivate(%[1]s)", name)
		}
	}
	if c := l.directive.clause("gang"); c != nil && l.Gangs {
		for _, a := range c.arguments {
			if a.label == "static" && a.text != "*" {
				list.add("dist_schedule(static, %s)", a.text)
			} else if a.label == "static" {
				list.add("dist_schedule(static)")
			}
		}
	}
	if !l.Threads {
		return "distribute" // Each gang already has its own copy of whatever else the loop writes.
	}
	for _, s := range l.Copied {
		list.share(s.name, "firstprivate(%s)", u.nameOf(s, l.span))
	}
	for _, r := range l.Reductions {
		if r.Variable.outside(l.span) {
			u.addReduction(list, r)
		}
	}
	if l.Gangs {
		return "distribute parallel for"
	}
	return "parallel for"
}
