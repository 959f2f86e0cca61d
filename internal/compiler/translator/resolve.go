package translator

import "strings"

// claimDirective parses a directive and resolves its variables. It returns nil after an error.
func (u *unit) claimDirective(i int, in *scope) *directive {
	u.claimed[i] = true
	u.edits.replace(i, "")
	d := u.parseDirective(i)
	if d == nil {
		return nil
	}
	d.scope = in
	for _, c := range d.clauses {
		for _, v := range c.variables {
			name := d.at(v.at)
			if v.symbol = in.lookup(name); !v.symbol.isVariable() {
				// Its declaration is one that this parser does not follow, such as that of an inherited member.
				v.symbol = in.declare(&symbol{name: name, declared: -1, nested: true, member: in.inClass()})
			}
			v.symbol.inClause = v.symbol.inClause || !strings.Contains(privateClauses, " "+c.name+" ")
			if v.isWhole() && v.symbol.bound != "" && movesWhole[c.name] {
				v.dimensions = []dimension{{"0", v.symbol.bound}}
			}
		}
	}
	return d
}

// movesWhole holds the clauses in which a parameter declared as "a[N]" stands for its N elements.
var movesWhole = setOf("copy copyin copyout create no_create present delete self device")

// privatize returns the scope of a directive's statement. Each private copy is a symbol of its own
// there, so that its uses say nothing about the original.
func (u *unit) privatize(d *directive, outer *scope) *scope {
	in := outer.child(blockScope)
	copyOf := func(original *symbol, declared int) *symbol {
		return in.declare(&symbol{name: original.name, shape: original.shape, nested: original.nested, valueType: original.valueType, declared: declared})
	}
	for _, v := range d.variables("private", "firstprivate") {
		if !v.isPlain() {
			u.failIn(d, v.at, "only a variable or an array section can be %s, not '%s'", v.clause.name, v.text)
		}
		declared := d.index
		if d.isLoop() && v.clause.name == "private" {
			declared++ // Inside the loop, and so inside the construct.
		}
		v.storage = len(v.dimensions) > 0 && v.symbol.shape != array
		if v.symbol = copyOf(v.symbol, declared); v.storage {
			v.symbol.shape = array
		}
	}
	// A loop's own variable is private (OpenACC 2.7, section 2.6.1).
	i := d.index + 1
	for u.kind(i) == otherPragma {
		i++
	}
	if name := u.at(i + 2); d.isLoop() && u.at(i) == "for" && u.at(i+3) == "=" && in.symbols[name] == nil {
		if original := outer.lookup(name); original.isVariable() {
			d.counter = copyOf(original, d.index+1)
		}
	}
	return in
}
