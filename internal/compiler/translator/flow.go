package translator

import "slices"

// flow says what a piece of code does with the value that a scalar had before it.
type flow struct {
	reads   bool // It may read that value.
	assigns bool // It always replaces that value.
}

func (f flow) then(next flow) flow {
	return flow{f.reads || !f.assigns && next.reads, f.assigns || next.assigns}
}

func (f flow) maybe() flow { return flow{reads: f.reads} }

func (u *unit) expressionFlow(text span, s *symbol) flow {
	var all flow
	for _, part := range u.split(text, ",") {
		mentions := s.mentions(part)
		if len(mentions) == 0 {
			continue
		}
		f := flow{reads: u.anyUse(s, part, func(x use) bool { return !x.assigned }), assigns: true}
		for i := part.first; i < mentions[0]; i++ {
			f.assigns = f.assigns && u.at(i) != "?" && u.at(i) != "&&" && u.at(i) != "||" && u.at(i) != "{"
		}
		all = all.then(f)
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
				all = all.maybe()
			}
			all = all.then(u.statementFlow(child, s))
		}
		return all
	case forStatement:
		if code.ranged {
			return header.then(u.statementFlow(code.body(), s).maybe())
		}
		iteration := u.statementFlow(code.body(), s).then(u.expressionFlow(code.step, s))
		return u.expressionFlow(code.init.span, s).then(u.expressionFlow(code.test, s)).then(iteration.maybe())
	case branchStatement:
		taken, other := u.statementFlow(code.body(), s), flow{}
		if len(code.children) > 1 {
			other = u.statementFlow(code.children[1], s)
		}
		return header.then(flow{taken.reads || other.reads, taken.assigns && other.assigns})
	case loopStatement, switchStatement:
		return flow{reads: header.reads || u.statementFlow(code.body(), s).reads}
	}
	return u.expressionFlow(code.span, s)
}

func (u *unit) kernelFlow(k *kernel, s *symbol) flow {
	var all flow
	for _, code := range k.statements {
		all = all.then(u.statementFlow(code, s))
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
				reads[around] = u.statementFlow(around, s).reads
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
