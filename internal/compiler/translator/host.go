package translator

import "slices"

// dataScope is what the enclosing data constructs and declare directives say.
type dataScope struct {
	variables []*variable // The innermost comes last.
	defaults  string
}

func (outer dataScope) with(d *directive) dataScope {
	inner := dataScope{slices.Concat(outer.variables, d.variables(mappedClauses...)), outer.defaults}
	if d.has("default") {
		inner.defaults = d.clause("default").value()
	}
	return inner
}

var mappedClauses = []string{"copy", "copyin", "copyout", "create", "no_create", "present", "deviceptr", "attach", "device_resident"}

// find returns the innermost item that names s, preferring a section, or nil.
func (data dataScope) find(s *symbol) *variable {
	var found *variable
	for _, v := range data.variables {
		if v.symbol == s && v.isPlain() && (found == nil || !v.isWhole() || found.isWhole() || v.clause.name == "deviceptr") {
			found = v
		}
	}
	return found
}

func (u *unit) translateFunction(f *definition) {
	u.current = f
	r := u.routineOf(f)
	if r != nil && !f.isLambda {
		u.compileForDevice(f)
	}
	if f.body != nil {
		u.translateBody(f.body, r)
	}
}

// translateBody translates a function or a lambda. r is nil unless a routine directive applies to it.
func (u *unit) translateBody(body *statement, r *routine) {
	if r != nil {
		u.translateRoutine(body, r)
	} else {
		u.translateHost(body, dataScope{})
	}
}

// translateHost translates code outside compute constructs.
func (u *unit) translateHost(s *statement, data dataScope) {
	if !u.holdsDirective(s.span) {
		return
	}
	for _, lambda := range s.lambdas {
		u.translateBody(lambda, lambda.routine)
	}
	if d := s.directive; d != nil {
		switch {
		case !u.checkBody(s):
			return
		case d.isCompute():
			u.specialize(s, data)
			u.translateCompute(s, data)
			return
		case d.name == "loop":
			u.translateRoutine(s, nil)
			return
		case d.name == "data":
			u.edits.wrap(s.span, u.newCall(d, "data").begin())
			data = data.with(d)
		case d.name == "host_data":
			u.translateHostData(s)
		default:
			u.translateStandalone(s)
		}
	}
	for _, child := range slices.Concat(s.embedded, s.children) {
		if d := child.directive; d != nil && d.name == "declare" && s.kind == blockStatement {
			u.declareLocals(d)
			data = data.with(d)
			continue
		}
		u.checkPlacement(s, child)
		u.translateHost(child, data)
	}
}

// checkBody reports whether a directive has the statement that it needs.
func (u *unit) checkBody(s *statement) bool {
	d := s.directive
	if !d.hasBody() {
		return true
	}
	switch body := s.body(); {
	case body.empty() || body.kind == declarationStatement || body.directive != nil && !body.directive.hasBody():
		u.fail(d, "'%s' must be followed by a statement", d.name)
	case d.isCompute() && u.leavesEarly(body, "return", "break", "continue"):
		u.fail(d, "a return, break or continue leaves this '%s' construct", d.construct())
	default:
		return true
	}
	return false
}

// checkPlacement rejects a directive that would take the place of the statement after an if or a loop.
func (u *unit) checkPlacement(parent, child *statement) {
	if d := child.directive; d != nil && !d.hasBody() && parent.kind != blockStatement && parent.kind != prefixedStatement {
		u.fail(d, "'%s' cannot be the body of a statement; put braces around it", d.name)
	}
}

func (u *unit) translateStandalone(s *statement) {
	switch d := s.directive; d.name {
	case "atomic", "cache":
		u.translateHint(d)
	case "routine":
		u.checkLocalRoutine(d)
	case "declare":
		u.fail(d, "'declare' must stand directly in a block")
	case "init", "shutdown", "set":
		u.translateControl(d)
	default:
		kind := map[string]string{"enter data": "enter", "exit data": "exit", "update": "update", "wait": "wait"}[d.name]
		u.edits.insert(d.index, "%s", u.newCall(d, kind).execute())
	}
}

// translateHint translates the directives that mean the same wherever they stand.
func (u *unit) translateHint(d *directive) {
	if d.name == "cache" {
		u.remark(d.index, "the cache directive is a hint, and changes no code")
		return
	}
	form := "update"
	if c := d.clause("read", "write", "capture"); c != nil {
		form = c.name
	}
	u.edits.insert(d.index, "#pragma omp atomic %s", form)
}
