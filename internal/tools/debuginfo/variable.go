package debuginfo

import (
	"cmp"
	"debug/dwarf"
	"path/filepath"
	"slices"
	"strings"
)

// unitIndex is a unit's variables and classes by name.
type unitIndex struct {
	variables map[string][]variable
	records   map[string]dwarf.Offset
}

type variable struct {
	entry    dwarf.Offset
	line     int
	function dwarf.Offset // 0 for a global
}

func (d *debugInfo) indexOf(u *unit) *unitIndex {
	if u.index != nil {
		return u.index
	}
	u.index = &unitIndex{map[string][]variable{}, map[string]dwarf.Offset{}}
	functions := []dwarf.Offset{0} // the innermost function at each depth
	d.walk(u.entry.Offset, func(entry *dwarf.Entry, depth int) bool {
		functions = append(functions[:depth], functions[depth-1])
		switch name := attribute[string](entry, dwarf.AttrName); {
		case entry.Tag == dwarf.TagSubprogram:
			functions[depth] = entry.Offset
		case name == "":
		case entry.Tag == dwarf.TagVariable || entry.Tag == dwarf.TagFormalParameter:
			line := int(attribute[int64](entry, dwarf.AttrDeclLine))
			u.index.variables[name] = append(u.index.variables[name], variable{entry.Offset, line, functions[depth]})
		case (entry.Tag == dwarf.TagStructType || entry.Tag == dwarf.TagClassType) && !attribute[bool](entry, dwarf.AttrDeclaration):
			u.index.records[name] = entry.Offset
		}
		return entry.Tag != dwarf.TagInlinedSubroutine
	})
	return u.index
}

// wanted is what a list item tells about its variable.
type wanted struct {
	name           string
	declared, site Location
	caller         uint64 // in the object's file, or 0
}

// candidates returns the types that the variable may have: several, in a template that has been
// instantiated more than once, unless the caller tells which.
func (d *debugInfo) candidates(w wanted) []*shape {
	active := map[dwarf.Offset]bool{}
	units := slices.Clone(d.units)
	if u := d.unitAt(w.caller); u != nil {
		units = slices.Insert(units, 0, u)
		for _, scope := range d.scopesAt(u, w.caller) {
			active[cmp.Or(attribute[dwarf.Offset](scope, dwarf.AttrAbstractOrigin), scope.Offset)] = true
		}
	}
	for _, u := range units {
		if !d.reads(u, cmp.Or(w.site.File, w.declared.File)) {
			continue
		}
		all := d.matching(d.indexOf(u).variables[w.name], w)
		if isActive := func(v variable) bool { return active[v.function] }; slices.ContainsFunc(all, isActive) {
			all = slices.DeleteFunc(all, func(v variable) bool { return !isActive(v) })
		}
		var shapes []*shape
		for _, v := range all {
			entry, _ := d.entryAt(v.entry)
			shapes = append(shapes, d.typeOf(entry)())
		}
		if len(shapes) > 0 {
			return shapes
		}
	}
	return nil
}

// globals returns the types of the global variables of a name, from the first unit that has any.
func (d *debugInfo) globals(name string) (shapes []*shape) {
	for _, u := range d.units {
		for _, v := range d.indexOf(u).variables[name] {
			if entry, _ := d.entryAt(v.entry); v.function == 0 {
				shapes = append(shapes, d.typeOf(entry)())
			}
		}
		if len(shapes) > 0 {
			break
		}
	}
	return shapes
}

// matching tells a variable by its line. A member's item has the member's line instead, and `this`
// has none: those are told by the construct's function.
// Flang gives an item its construct's line, and a procedure may use its host's variables. So there any may be meant.
func (d *debugInfo) matching(named []variable, w wanted) (found []variable) {
	if IsFortran(w.declared.File) {
		procedure := Demangle(w.site.Function)
		found = slices.DeleteFunc(slices.Clone(named), func(v variable) bool {
			function, _ := d.entryAt(v.function)
			return v.function == 0 || !strings.EqualFold(inherited[string](d, function, dwarf.AttrName), procedure[strings.LastIndexByte(procedure, ':')+1:])
		})
		if len(found) == 0 {
			return slices.Clone(named)
		}
		return found
	}
	for _, matches := range []func(variable) bool{
		func(v variable) bool { return v.line != 0 && v.line == w.declared.Line },
		func(v variable) bool { return v.function != 0 && v.line <= w.site.Line && d.belongsTo(v, w) },
		func(v variable) bool { return v.function == 0 },
	} {
		if found = slices.DeleteFunc(slices.Clone(named), func(v variable) bool { return !matches(v) }); len(found) > 0 {
			break
		}
	}
	return found
}

// belongsTo reports whether a variable's function is the construct's, or holds its lambda.
func (d *debugInfo) belongsTo(v variable, w wanted) bool {
	function, _ := d.entryAt(v.function)
	entry, _ := d.entryAt(v.entry)
	name := withoutArguments(inherited[string](d, function, dwarf.AttrName))
	if this := d.typeOf(entry); w.name == "this" && this().kind == pointer {
		name = withoutArguments(this().element().name) + "::" + name
	}
	site := "::" + withoutArguments(w.site.Function) + "("
	return strings.Contains(site, "::"+name+"(") || strings.Contains(site, "::"+name+"::")
}

// withoutArguments removes template arguments from a name.
func withoutArguments(name string) string {
	depth := 0
	return strings.Map(func(r rune) rune {
		switch {
		case r == '<':
			depth++
		case r == '>' && depth > 0:
			depth--
		case depth == 0:
			return r
		}
		return -1
	}, name)
}

// reads reports whether a source file is part of a unit.
func (d *debugInfo) reads(u *unit, file string) bool {
	lines, _ := d.LineReader(u.entry)
	return lines != nil && slices.ContainsFunc(lines.Files(), func(f *dwarf.LineFile) bool {
		return f != nil && filepath.Base(f.Name) == filepath.Base(file)
	})
}
