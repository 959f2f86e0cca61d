package translator

// declareGlobals translates a declare directive outside any function.
func (u *unit) declareGlobals(d *directive) {
	for _, c := range d.clauses {
		for _, v := range c.variables {
			switch {
			case c.name == "copy" || c.name == "copyout" || c.name == "present":
				u.failIn(d, c.at, "'declare %s' must be inside a function", c.name)
			case !v.isPlain() || v.symbol.member:
				u.failIn(d, v.at, "outside a function, 'declare' takes only the names of variables")
			case len(v.dimensions) > 0 && v.symbol.shape != array:
				u.failIn(d, v.at, "outside a function, 'declare' cannot take a section of a pointer; declare '%s' and map the section with 'enter data'", v.root)
			case c.name == "link":
				u.edits.insert(d.index, "#pragma omp declare target link(%s)", v.root)
			default:
				u.edits.insert(d.index, "#pragma omp declare target (%s)", v.root)
			}
			v.symbol.onDevice = c.name
			u.globals = append(u.globals, v)
		}
	}
}

// declareLocals starts a data region that ends with the enclosing block.
func (u *unit) declareLocals(d *directive) {
	if c := d.clause("link"); c != nil {
		u.failIn(d, c.at, "'declare link' must be outside any function")
	}
	for _, v := range d.variables("create", "copyin", "device_resident") {
		if v.symbol.static && v.symbol.declared > u.current.first {
			u.failIn(d, v.at, "'declare' is not supported for the static local variable '%s'; move both out of the function", v.root)
		}
	}
	u.edits.insert(d.index, "%s", u.newCall(d, "data").begin())
}
