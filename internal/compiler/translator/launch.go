package translator

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// clauses is a list of OpenMP clauses, and the variables that they give an attribute.
type clauses struct {
	text         []string
	named        map[string]bool
	declarations []string // Of the reductions that OpenMP lacks.
}

func (c *clauses) add(format string, arguments ...any) {
	c.text = append(c.text, fmt.Sprintf(format, arguments...))
}

// share gives a variable an attribute, unless it has one.
func (c *clauses) share(name, format string, arguments ...any) {
	if c.named == nil {
		c.named = map[string]bool{}
	}
	if !c.named[name] {
		c.named[name] = true
		c.add(format, arguments...)
	}
}

func (c *clauses) String() string { return strings.Join(c.text, " ") }

// nameOf returns a variable's name as text spells it, with any namespace.
func (u *unit) nameOf(s *symbol, text span) string {
	mentions := s.mentions(text)
	if len(mentions) == 0 {
		return s.name
	}
	name := span{mentions[0], mentions[0] + 1}
	for u.at(name.first-1) == "::" {
		if name.first--; u.kind(u.beforeAngles(name.first-1)) == identifier && !u.isKeyword(name.first-1) {
			name.first = u.beforeAngles(name.first - 1)
		}
	}
	return u.spell(name)
}

func (u *unit) isQualified(s *symbol, text span) bool { return u.nameOf(s, text) != s.name }

// launch writes the target directive of a kernel, and those of its loops.
func (r *region) launch(k *kernel) {
	var teams clauses
	construct, gangs, storage := "teams", r.hasGangs(k), declareStorage(k.privates())+r.declareGangObjects(k)
	fused := r.wholeLoop(k)
	if fused != nil && fused.Gangs && storage == "" && fused.Last == nil {
		construct += " " + r.loopDirective(fused, &teams)
	} else {
		fused = nil
	}
	for _, reduced := range k.Reductions {
		r.addReduction(&teams, reduced)
	}
	for _, v := range k.privates() {
		if !v.storage {
			teams.share(v.root, "%s(%s)", v.clause.name, v.root)
		}
	}
	translatesPointer := gangs && r.copyScalarsToGangs(k, &teams)
	target := r.targetClauses(k)

	// A gang loop that has no threads needs the runtime to choose how many gangs there are.
	chosen := k.storage != nil || !anyLoop(k.loops, func(l *loop) bool { return l.Gangs && l.Threads })
	if !gangs {
		teams.add("num_teams(1)")
	} else if r.gangs != "" || chosen {
		teams.add("num_teams(%s.gangs)", r.name)
	}
	if r.threads != "" || k.storage != nil || gangs && chosen {
		teams.add("thread_limit(%s.threads)", r.name)
	}

	r.declareReductions(k.span, &teams)
	switch {
	case !gangs && len(teams.named) == 0 && !anyLoop(k.loops, (*loop).IsParallel) && r.calledLevel(k.span) == "" && k.storage == nil:
		r.edits.insert(k.first, "#pragma omp target %s", &target)
	case translatesPointer: // On a combined directive, firstprivate would keep the host's address.
		r.edits.insert(k.first, "#pragma omp target %s", &target)
		r.edits.insert(k.first, "#pragma omp %s %s", construct, &teams)
	default:
		r.edits.insert(k.first, "#pragma omp target %s %s %s", construct, &target, &teams)
	}
	if fused == nil {
		r.edits.wrap(k.span, storage)
	} else {
		r.removeBraces(k.statements[0])
	}
	r.captureAlike(k, fused)
	for _, s := range k.statements {
		r.translateDeviceCode(k, s, fused)
	}
}

// captureAlike names a kernel's variables before any "if constexpr" does. In a template, a branch
// that acc_on_device discards captures nothing, and the host and the device would disagree about the arguments.
func (r *region) captureAlike(k *kernel, fused *loop) {
	if !r.holdsWord(k.span, map[string]bool{"constexpr": true}) || !r.holdsWord(k.span, map[string]bool{"if": true}) {
		return
	}
	text := k.span
	if fused != nil {
		text = fused.body().span
	}
	var mentions []string
	for _, s := range r.outerSymbols(k.span) {
		if len(s.mentions(text)) > 0 {
			mentions = append(mentions, fmt.Sprintf("(void)%s;", r.nameOf(s, text)))
		}
	}
	r.edits.wrap(text, strings.Join(mentions, " "))
}

// removeBraces leaves a loop directly after its directive.
func (r *region) removeBraces(s *statement) {
	for only := r.unwrapped(s); s != only; s = s.body() {
		if r.edits.replace(s.first, ""); s.kind == blockStatement {
			r.edits.replace(s.end-1, "")
		}
	}
}

// copyScalarsToGangs gives each gang its own copy of the scalars that the kernel writes, where
// OpenMP would make one for the whole kernel. It reports whether one of them is a pointer to translate.
func (r *region) copyScalarsToGangs(k *kernel, teams *clauses) (translatesPointer bool) {
	for _, s := range r.outerSymbols(k.span) {
		isCounter := anyLoop(k.loops, func(l *loop) bool { return l.Gangs && slices.Contains(r.counters(l), s) })
		if k.IsShared(s) || !r.mayChange(s, k.span) || isCounter && r.wholeLoop(k) != nil {
			continue
		}
		if s.shape == unknown && !r.isRead(s, k.span) {
			continue // Clang copies it back only if it is an object, which is OpenACC's rule too.
		}
		if name := r.nameOf(s, k.span); r.kernelFlow(k, s).Reads {
			teams.share(s.name, "firstprivate(%s)", name)
			translatesPointer = translatesPointer || !r.isValue(s, k.span)
		} else {
			teams.share(s.name, "%s(%s)", r.scratchAttribute(s, !isCounter), name)
		}
	}
	return translatesPointer
}

// targetClauses tells OpenMP how the kernel finds each variable. The runtime has already mapped all
// that data clauses name, so these clauses move only what is implicit.
func (r *region) targetClauses(k *kernel) clauses {
	var target clauses
	target.add("device(%s.device)", r.name)
	if r.data.defaults == "present" {
		target.add("defaultmap(present: aggregate)")
	}
	for _, v := range k.storage {
		target.add("is_device_ptr(%s)", v.copies)
	}
	for _, reduced := range k.Reductions {
		target.share(reduced.Variable.name, "map(tofrom: %s)", reduced.Item)
	}
	whole, scalars := r.wholeLoop(k), ""
	for _, s := range r.outerSymbols(k.span) {
		v, name := r.data.find(s), r.nameOf(s, k.span)
		switch {
		case s.onDevice != "" && s.onDevice != "link":
		case whole != nil && whole.Gangs && (slices.Contains(whole.Scratch, s) || slices.Contains(r.counters(whole), s) && !slices.Contains(whole.Last, s)):
		case v != nil && v.clause.name == "deviceptr":
			if !s.member {
				target.share(s.name, "is_device_ptr(%s)", name)
			}
		case s.member:
		case v != nil && len(v.dimensions) > 0:
			if s.shape != pointer || v.dimensions[0].lower != "0" {
				target.share(s.name, "map(alloc: %s[%s[0].lower:0])", name, v.ranges)
			}
		case !k.shared[s]:
		case v != nil && r.isReadOnly(s):
			target.share(s.name, "map(to: %s)", name)
		case v != nil || r.mayChange(s, k.span):
			target.share(s.name, "map(tofrom: %s)", name)
		case r.isPassedWhole(s, k.span):
			scalars = "tofrom"
		case s.shape == scalar && r.mayBePresent(s), r.mayChange(s, r.statement.span) && !r.isHostCounter(s):
			target.share(s.name, "map(to: %s)", name)
		case s.shape == unknown && r.mayBePresent(s):
			scalars = cmp.Or(scalars, "to")
		}
	}
	if scalars != "" { // A map clause would be wrong for a pointer, and only clang knows which these are.
		target.add("defaultmap(%s: scalar)", scalars)
	}
	r.mapGlobalsOfRoutines(&target)
	return target
}

// mapGlobalsOfRoutines brings up to date the globals that a called routine may use.
func (r *region) mapGlobalsOfRoutines(target *clauses) {
	for _, v := range r.globals {
		if v.symbol.declared > r.statement.first || r.directive.scope.lookup(v.symbol.name) != v.symbol {
			continue
		}
		switch {
		case v.clause.name == "deviceptr":
			target.share(v.symbol.name, "map(always, to: %s)", v.root)
		case v.clause.name == "link" && v.symbol.shape == array:
			target.share(v.symbol.name, "map(alloc: %s[0:0])", v.root)
		case v.clause.name == "link":
			target.share(v.symbol.name, "map(tofrom: %s)", v.root)
		}
	}
}
