package translator

import (
	"slices"

	"ferry/internal/compiler/openacc"
)

// calledRoutine returns the routine that token i calls, or nil. Of overloads, it takes the most parallel.
func (u *unit) calledRoutine(i int) *routine {
	if candidates := u.routines[u.at(i)]; len(candidates) > 0 && u.at(u.afterAngles(i+1)) == "(" {
		return slices.MaxFunc(candidates, func(a, b *routine) int { return openacc.Coarseness[a.level] - openacc.Coarseness[b.level] })
	}
	return nil
}

// calledLevel returns "gang" if text surely calls a gang routine, or else the level of any other parallel routine that it calls.
func (u *unit) calledLevel(text span) string {
	level := ""
	for i := text.first; i < text.end && len(u.routines) > 0; i++ {
		if u.callsGangRoutine(i) {
			return "gang"
		}
		if r := u.calledRoutine(i); r != nil && r.level != "seq" && r.level != "gang" {
			level = r.level
		}
	}
	return level
}

// callsGangRoutine reports whether token i starts a call, and all that its name may mean are gang routines.
func (u *unit) callsGangRoutine(i int) bool {
	name := u.at(i)
	candidates := u.routines[name]
	if s := u.resolved[i]; s != nil && s.call != nil {
		return u.at(i+1) == "(" && s.call.level == "gang"
	} else if s != nil {
		return u.at(i+1) == "(" && s.class != nil && s.levels == 0 && u.isGangFunctor(s.class)
	}
	return u.calledRoutine(i) != nil && u.functions[name].bodies() <= len(candidates) &&
		!slices.ContainsFunc(candidates, func(r *routine) bool { return r.level != "gang" }) && u.functions[name].inOneScope(len(candidates))
}

// inOneScope reports whether the declarations, of which some are routines, leave none for another class.
func (o overloads) inOneScope(routines int) bool {
	members, others := 0, 0
	for _, f := range o {
		if f.inClass {
			members++
		} else if f.class == "" {
			others++
		}
	}
	return members+min(others, 1) <= routines
}

// isGangFunctor reports whether a class has call operators, and all are gang routines.
func (u *unit) isGangFunctor(c *class) bool {
	found := false
	for _, f := range u.functions["operator"] {
		if u.inside(c.open).contains(f.first) && u.at(f.parameters-1) == ")" {
			if f.routine == nil || f.routine.level != "gang" {
				return false
			}
			found = true
		}
	}
	return found
}

// findUnknownCall returns a call in text that may reach a gang loop, or 0. Functors, lambdas, pointers
// and overloads can hide one from the translator.
func (u *unit) findUnknownCall(text span) int {
	for i := text.first; i < text.end && u.hasGangRoutines; i++ {
		if u.at(i) != "(" || !u.isCall(i) && (u.at(i-1) != ")" || !u.endsOperand(i-1)) && u.at(i-1) != "}" {
			continue
		}
		name := u.beforeAngles(i - 1)
		if r := u.calledRoutine(name); u.callsGangRoutine(name) || u.resolved[name] == nil && (r != nil && r.level != "gang" || u.isLeaf(u.at(name))) {
			continue
		}
		return name
	}
	return 0
}

// isLeaf reports whether the functions of a name are defined here, with no directive and no call.
func (u *unit) isLeaf(name string) bool {
	for _, f := range u.functions[name] {
		if !f.hasBody {
			continue
		}
		body := u.inside(int(u.partner[f.end-1]))
		for i := body.first; i < body.end; i++ {
			if u.kind(i) == accPragma || u.at(i) == "(" && u.isCall(i) {
				return false
			}
		}
	}
	return u.functions[name].bodies() > 0 && u.routines[name] == nil
}

// holdsOrphanedGangLoop reports whether code has a gang loop with no compute construct around it in its function or lambda.
func holdsOrphanedGangLoop(code *statement, inCompute bool) bool {
	d := code.directive
	if d != nil && d.name == "loop" && d.has("gang") && !inCompute {
		return true
	}
	inCompute = inCompute || d != nil && d.isCompute()
	return slices.ContainsFunc(code.lambdas, func(s *statement) bool { return holdsOrphanedGangLoop(s, false) }) ||
		slices.ContainsFunc(slices.Concat(code.embedded, code.children), func(s *statement) bool { return holdsOrphanedGangLoop(s, inCompute) })
}
