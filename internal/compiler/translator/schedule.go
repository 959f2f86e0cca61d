package translator

import (
	"cmp"
	"fmt"
	"slices"
)

// kernel is code that runs on the device as one target region, or the body of a routine.
//
// OpenMP has two levels of parallelism where OpenACC has three. Gangs are teams. A team's threads
// go to the outermost worker or vector loop, and the loops inside that one run within each thread.
type kernel struct {
	span
	construct  *directive // Nil in a routine.
	statements []*statement
	storage    []*variable // The private sections for which the runtime provides memory.
	loops      []*loop
	sequential string           // Why no loop can be parallel.
	oneGang    string           // Why no loop can be shared among gangs.
	oneThread  string           // Why no loop can be shared among a gang's threads.
	shared     map[*symbol]bool // The scalars of which all gangs see one copy.
	reductions []reduction      // Those across gangs.
}

func (k *kernel) automatic() bool { return k.construct != nil && k.construct.construct() == "kernels" }

func (k *kernel) isShared(s *symbol) bool {
	return k.shared[s] || s.outside(k.span) && (s.shape == array || s.shape == aggregate || s.member || k.construct == nil && (s.static || s.reference))
}

// wholeLoop returns the loop that is all that the kernel does, or nil.
func (u *unit) wholeLoop(k *kernel) *loop {
	if len(k.loops) == 1 && len(k.statements) == 1 && k.loops[0].statement == u.unwrapped(k.statements[0]) {
		return k.loops[0]
	}
	return nil
}

// schedule decides how each loop of a kernel runs.
func (u *unit) schedule(k *kernel) {
	if k.automatic() && u.wholeLoop(k) == nil {
		k.oneGang = "other code of the kernels construct surrounds it"
	}
	for _, l := range k.loops {
		u.planLoop(k, l, available{gangs: k.oneGang == "", threads: true, reductions: reductionsOf(k.construct)})
	}
	if k.oneGang == "" && k.construct != nil {
		if k.oneGang = u.whyOneGang(k); k.oneGang != "" {
			u.schedule(k)
			return
		}
	}
	if k.construct != nil && !k.construct.isLoop() {
		k.reductions = reductionsOf(k.construct)
	}
	eachLoop(k.loops, func(l *loop) {
		for _, r := range l.reductions {
			if l.gangs && r.symbol.outside(k.span) && k.isShared(r.symbol) && !reduces(k.reductions, r.symbol) {
				k.reductions = append(k.reductions, r)
			}
		}
	})
}

// available is what the enclosing loops leave to a loop.
type available struct {
	gangs, threads bool
	inParallel     bool
	reductions     []reduction
}

func (u *unit) planLoop(k *kernel, l *loop, free available) {
	l.plan = plan{why: l.dependence}
	hasGangLoop := anyLoop(l.inner, func(inner *loop) bool { return inner.directive.has("gang") })
	unproven := u.findUnprovenReduction(l, free.reductions)
	switch called := u.calledLevel(l.span); {
	case l.why != "":
	case l.directive == nil && free.inParallel:
		l.why = "it is inside a parallel loop"
	case !l.directive.has("gang") && (hasGangLoop && !k.automatic() || called == "gang"):
		l.why = "the gangs are shared out inside it"
	case unproven != nil:
		l.why = fmt.Sprintf("'%s' has no reduction clause, and its types do not prove that the order is free", unproven.name)
	default:
		carried := u.planScalars(k, l, free.reductions)
		l.gangs = free.gangs && u.wantsGangs(k, l, carried)
		l.why = cmp.Or(k.oneThread, u.whyNoThreads(l, free, called, carried))
		l.threads = l.why == ""
	}
	if !l.isParallel() {
		l.plan = plan{why: l.why}
	}
	inner := available{
		gangs: free.gangs && !l.isParallel(), threads: free.threads && !l.threads, inParallel: free.inParallel || l.isParallel(),
		reductions: slices.Concat(l.reductions, reductionsOf(l.directive), free.reductions),
	}
	for _, child := range l.inner {
		u.planLoop(k, child, inner)
	}
}

// findUnprovenReduction returns a variable that the loop accumulates into, and that only the user could make a reduction of.
func (u *unit) findUnprovenReduction(l *loop, enclosing []reduction) *symbol {
	for _, s := range u.outerSymbols(l.span) {
		if operator, proven := u.impliedReduction(l.body(), s); operator != "" && !proven &&
			!reduces(enclosing, s) && !reduces(reductionsOf(l.directive), s) {
			return s
		}
	}
	return nil
}

func (u *unit) wantsGangs(k *kernel, l *loop, carried *symbol) bool {
	switch {
	case l.directive.has("gang"):
		return true
	case l.repeated:
		return false // Gangs would not wait for each other between the repetitions.
	case l.hasLevel():
		// Alone in its kernel, a worker or vector loop cannot tell how many gangs there are.
		return u.wholeLoop(k) == l && carried == nil && (k.automatic() || !k.construct.has("num_gangs"))
	}
	// Each gang would get only its own part of a reduction into a variable of its own.
	return !slices.ContainsFunc(l.reductions, func(r reduction) bool { return !k.isShared(r.symbol) && u.wholeLoop(k) != l })
}

func (u *unit) whyNoThreads(l *loop, free available, called string, carried *symbol) string {
	switch {
	case !free.threads:
		return "an enclosing loop or the routine's caller has the gang's threads"
	case called != "":
		return "it calls a routine that uses the gang's threads"
	case l.directive.has("vector"):
		return ""
	case l.gangs && anyLoop(l.inner, func(inner *loop) bool { return inner.directive != nil && inner.dependence == "" }):
		return "a loop inside it has the gang's threads"
	case carried != nil && !l.directive.has("worker"):
		return fmt.Sprintf("its iterations share '%s'", carried.name)
	}
	return ""
}

// planScalars finds the loop's reductions, and the scalars that its iterations use as scratch. It
// returns a variable of the gang through which iterations could disturb each other, if there is one.
func (u *unit) planScalars(k *kernel, l *loop, enclosing []reduction) (carried *symbol) {
	l.reductions = reductionsOf(l.directive)
	body, counters := l.body(), u.counters(l)
	for _, s := range u.outerSymbols(l.span) {
		isObject := s.shape == array || s.shape == aggregate || s.shape == unknown && !u.isValue(s, l.span) && !s.outside(k.span)
		inherited := slices.IndexFunc(enclosing, func(r reduction) bool { return r.symbol == s })
		switch {
		case reduces(l.reductions, s):
		case slices.Contains(counters, s):
			if l.directive == nil && !u.isDeadAfter(l, s) {
				l.last = append(l.last, s)
			}
		case inherited >= 0 && (u.mayChange(s, l.span) || u.anyUse(s, l.span, use.stores)):
			l.reductions = append(l.reductions, enclosing[inherited])
		case isObject:
			if !k.isShared(s) && !s.reference && u.mayStore(s, l.span) && k.construct != nil {
				carried = s
			}
		case !s.member && u.mayChange(s, body.span) && !u.separateScalar(k, l, s):
			carried = s
		case u.mayBeScratchOfCallee(k, l, s):
			l.passed = append(l.passed, s)
		}
	}
	return carried
}

// mayBeScratchOfCallee reports whether s, if it is a scalar, is the gang's own and is written only through references.
func (u *unit) mayBeScratchOfCallee(k *kernel, l *loop, s *symbol) bool {
	body := l.body().span
	return u.isPassedWhole(s, body) && !k.isShared(s) && !u.mayChange(s, body) && !u.isQualified(s, body) &&
		len(s.mentions(k.span)) == len(s.mentions(body))
}

// separateScalar arranges for a scalar that the loop may write, and reports whether threads can then share the loop.
func (u *unit) separateScalar(k *kernel, l *loop, s *symbol) bool {
	body, shared := l.body(), k.isShared(s)
	isRead := u.isRead(s, body.span)
	usedElsewhere := len(s.mentions(k.span)) > len(s.mentions(l.span))
	f := u.statementFlow(body, s)
	switch operator, proven := u.impliedReduction(body, s); {
	case proven:
		name := u.nameOf(s, l.span)
		l.reductions = append(l.reductions, reduction{operator: operator, item: name, element: name, symbol: s, implied: true})
	case !f.reads && f.assigns && (shared || usedElsewhere && k.automatic()) && !u.isDeadAfter(l, s) && !u.leavesEarly(body, "continue"):
		l.last = append(l.last, s)
	case !isRead: // A flag that any iteration may set.
	case !f.reads:
		l.scratch = append(l.scratch, s)
	case shared:
	case !u.changes(s, body.span) && !usedElsewhere: // Only passed by address.
		l.copied = append(l.copied, s)
	default:
		return !u.anyUse(s, body.span, func(x use) bool { return x.changed || u.at(x.at-1) == "&" })
	}
	return true
}

// whyOneGang finds what would go wrong if several gangs ran the kernel as planned.
func (u *unit) whyOneGang(k *kernel) string {
	why := ""
	var visit func(loops []*loop)
	visit = func(loops []*loop) {
		for _, l := range loops {
			sharesOut := l.gangs || anyLoop(l.inner, func(inner *loop) bool { return inner.gangs }) || u.calledLevel(l.span) == "gang"
			if !sharesOut && !l.directive.has("seq") && (!l.hasLevel() || l.directive.has("gang")) {
				why = fmt.Sprintf("every gang would repeat the loop on line %d", u.tokens[l.nest[0].first].line)
			}
			if l.gangs && !l.hasLevel() {
				if call := u.findUnknownCall(l.span); call > 0 {
					why = fmt.Sprintf("the call on line %d may reach a gang routine", u.tokens[call].line)
				}
			}
			if !l.isParallel() {
				visit(l.inner)
			}
		}
	}
	visit(k.loops)

	reducing := map[*symbol]int{}
	eachLoop(k.loops, func(l *loop) {
		for _, r := range l.reductions {
			if l.gangs && k.isShared(r.symbol) && !reduces(reductionsOf(k.construct), r.symbol) {
				reducing[r.symbol] += len(r.symbol.mentions(l.span))
			}
		}
	})
	for _, s := range u.outerSymbols(k.span) {
		if inLoops, reduced := reducing[s]; reduced && inLoops < len(s.mentions(k.span)) {
			why = fmt.Sprintf("'%s' is used outside the loops that reduce it", s.name)
		}
		if s.shape == unknown && !k.isShared(s) && u.outlivesIterations(k, s) {
			why = fmt.Sprintf("it depends on the type of '%s' whether the gangs share it", s.name)
		}
	}
	return why
}

// outlivesIterations reports whether the kernel writes and reads s other than as the scratch of a loop.
func (u *unit) outlivesIterations(k *kernel, s *symbol) bool {
	if !u.changes(s, k.span) || !u.isRead(s, k.span) || anyLoop(k.loops, func(l *loop) bool { return reduces(l.reductions, s) }) {
		return false
	}
	return u.kernelFlow(k, s).reads || slices.ContainsFunc(s.mentions(k.span), func(i int) bool {
		return u.classify(i).changed && !slices.ContainsFunc(k.loops, func(l *loop) bool { return l.contains(i) })
	})
}

// describe words a loop's plan for the report.
func (l *loop) describe(k *kernel) string {
	var text string
	switch {
	case l.gangs && l.threads:
		text = "loop runs in parallel across gangs and their threads"
	case l.gangs:
		text = "loop runs in parallel across gangs; " + l.why
	case l.threads && k.oneGang != "" && k.construct != nil:
		text = "loop runs in parallel across the threads of one gang; " + k.oneGang
	case l.threads:
		text = "loop runs in parallel across the threads of each gang"
	default:
		return "loop runs sequentially; " + l.why
	}
	if len(l.nest) > 1 {
		text += fmt.Sprintf("; %d loops are collapsed", len(l.nest))
	}
	for _, r := range l.reductions {
		text += fmt.Sprintf("; reduction(%s:%s)", r.operator, r.item)
	}
	return text
}
