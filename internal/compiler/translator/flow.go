package translator

import (
	"slices"

	"ferry/internal/compiler/openacc"
)

type flow = openacc.Flow

func (u *unit) expressionFlow(text span, s *symbol) flow {
	var all flow
	for _, part := range u.split(text, ",") {
		mentions := s.mentions(part)
		if len(mentions) == 0 {
			continue
		}
		f := flow{Reads: u.anyUse(s, part, func(x use) bool { return !x.assigned }), Assigns: true}
		for i := part.first; i < mentions[0]; i++ {
			f.Assigns = f.Assigns && u.at(i) != "?" && u.at(i) != "&&" && u.at(i) != "||" && u.at(i) != "{"
		}
		all = all.Then(f)
	}
	return all
}

func (u *unit) statementFlow(code *statement, s *symbol) flow {
	if len(s.mentions(code.span)) == 0 {
		return flow{}
	}
	header := u.expressionFlow(code.header, s)
	switch code.kind {
	case blockStatement, prefixedStatement, directiveStatement:
		var all flow
		for _, child := range code.children {
			if u.at(child.first) == "case" || u.at(child.first) == "default" {
				all = all.Maybe()
			}
			all = all.Then(u.statementFlow(child, s))
		}
		return all
	case forStatement:
		if code.ranged {
			return header.Then(u.statementFlow(code.body(), s).Maybe())
		}
		iteration := u.statementFlow(code.body(), s).Then(u.expressionFlow(code.step, s))
		return u.expressionFlow(code.init.span, s).Then(u.expressionFlow(code.test, s)).Then(iteration.Maybe())
	case branchStatement:
		taken, other := u.statementFlow(code.body(), s), flow{}
		if len(code.children) > 1 {
			other = u.statementFlow(code.children[1], s)
		}
		return header.Then(flow{Reads: taken.Reads || other.Reads, Assigns: taken.Assigns && other.Assigns})
	case loopStatement, switchStatement:
		return flow{Reads: header.Reads || u.statementFlow(code.body(), s).Reads}
	}
	return u.expressionFlow(code.span, s)
}

func (u *unit) kernelFlow(k *kernel, s *symbol) flow {
	var all flow
	for _, code := range k.statements {
		all = all.Then(u.statementFlow(code, s))
	}
	return all
}

// isDeadAfter reports whether nothing reads the value that the loop leaves in s. That is so if each
// read is within some loop that assigns s first, and none of those loops surrounds this one.
func (u *unit) isDeadAfter(l *loop, s *symbol) bool {
	if s.static || s.reference || s.inClause {
		return false
	}
	if s.confinedTo == nil {
		s.confinedTo = u.confine(s)
	}
	for outer := l.nest[0].outerFor; outer != nil; outer = outer.outerFor {
		if s.confinedTo[outer] {
			return false
		}
	}
	return !s.confinedTo[nil]
}

// confine returns, for each read of s, the innermost loop that holds the value's assignment too, or nil.
func (u *unit) confine(s *symbol) map[*statement]bool {
	confining, reads := map[*statement]bool{}, map[*statement]bool{}
	for _, i := range s.uses {
		around := u.innermostFor[i]
		for ; around != nil; around = around.outerFor {
			if _, known := reads[around]; !known {
				reads[around] = u.statementFlow(around, s).Reads
			}
			if !reads[around] {
				break
			}
		}
		if x := u.classify(i); x.escapes && u.at(i-1) == "&" {
			confining[nil] = true
		} else if !x.assigned {
			confining[around] = true
		}
	}
	return confining
}

// holdsAny reports whether one of the words stands in text, outside brackets.
func (u *unit) holdsAny(text span, words map[string]bool) bool {
	for i := text.first; i < text.end; i = u.after(i) {
		if u.at(i+1) == "<" && u.isKeyword(i) { // A cast.
			i = u.afterAngles(i+1) - 1
		} else if words[u.at(i)] {
			return true
		}
	}
	return false
}

// leavesEarly reports whether a jump leaves code, which is the body of a loop.
func (u *unit) leavesEarly(code *statement, jumps ...string) bool {
	found := false
	code.walk(func(s *statement) bool {
		inner := jumps
		switch s.kind {
		case jumpStatement:
			found = found || slices.Contains(jumps, u.at(s.first))
		case forStatement, loopStatement, switchStatement:
			inner = slices.DeleteFunc(slices.Clone(jumps), func(jump string) bool {
				return jump == "break" || jump == "continue" && s.kind != switchStatement
			})
		}
		if len(inner) < len(jumps) {
			found = found || u.leavesEarly(s.body(), inner...)
		}
		return !found && len(inner) == len(jumps)
	})
	return found
}
