package generated

import (
	"fmt"
	"strings"
)

const (
	period = 5 // an array's first values repeat after this many; it also has this many elements past its section
	bins   = 3 // the elements of an array that is an accumulator
)

// variable is a Variable in a case that is being written.
type variable struct {
	Variable
	name     string
	store    string // the name of its bytes, which differs from name if its path is indirect
	typeName string
	count    int
	isShort  bool // its section lacks the last element
	language language
	copies
}

func newVariable(c *Case, index int, function string, l language) *variable {
	v := &variable{Variable: c.Variables[index], name: fmt.Sprint("v", index), count: 1, language: l}
	v.store, v.typeName = v.name, v.Type.String()
	if v.Storage.atFileScope() {
		v.store = function + "_" + v.name
	} else if c.Wrapper == inTemplate {
		v.typeName = fmt.Sprint("T", index)
	}
	if v.Path == byName || v.Path == byMember {
		v.name = v.store
	} else {
		v.store += "_store"
	}
	if v.Array {
		v.count = either(v.Role == accumulator, bins, v.Lower+c.Length+period)
	}
	if v.Storage.isDeclared() {
		v.holds, v.deviceStale = 1, true
	}
	return v
}

// base spells the scalar, the array or the pointer to them.
func (v *variable) base() string { return either(v.Path.isMember(), v.name+".at", v.name) }

func (v *variable) subscripted() bool { return v.Array || v.Path.isPointer() }

func (v *variable) address() string { return either(v.subscripted(), v.base(), "&"+v.base()) }

// element spells the element at an index from the start of the array; a scalar ignores the index.
func (v *variable) element(index any) string {
	if !v.subscripted() {
		return v.base()
	}
	return fmt.Sprintf("%s[%v]", v.base(), either[any](v.Array, index, 0))
}

// inLoop spells the element that iteration i uses.
func (v *variable) inLoop(reversed bool) string {
	index := either(reversed, "n - 1 - i", "i")
	switch {
	case v.Role == accumulator:
		index = fmt.Sprint("i % ", bins)
	case v.Path.isMember():
		index = v.name + ".first + " + index
	case v.Lower > 0:
		index = fmt.Sprint(v.Lower, " + ", index)
	}
	return v.element(index)
}

// item spells the variable in a clause.
func (v *variable) item() string { return v.language.item(v) }

// length spells that of its section.
func (v *variable) length() string { return either(v.isShort, "n - 1", "n") }

func (cFamily) item(v *variable) string {
	switch {
	case v.Section:
		return fmt.Sprintf("%s[%d:%s]", v.base(), v.Lower, v.length())
	case v.Path.isPointer():
		return fmt.Sprintf("%s[0:%d]", v.base(), v.count)
	}
	return v.base()
}

func (v *variable) firstValues() string {
	values := make([]string, min(v.count, period))
	for i := range values {
		values[i] = v.value(v.Value + i)
	}
	return strings.Join(values, ", ")
}

// initialized reports whether the definition gives the variable its values.
func (v *variable) initialized() bool {
	return v.Const || !v.Array && v.Path == byName && !v.Storage.isDeclared()
}

func (v *variable) qualifiedType() string { return either(v.Const, "const ", "") + v.typeName }

// declarator spells the bytes of the variable, with no storage class and no values.
func (v *variable) declarator() string {
	extent := either(v.Array, fmt.Sprintf("[%d]", v.count), "")
	switch {
	case v.Path == byMember:
		return fmt.Sprintf("struct { int first; %s at%s; } %s", v.typeName, extent, v.store)
	case v.Auto:
		return either(v.Const, "const auto ", "auto ") + v.store
	}
	return v.qualifiedType() + " " + v.store + extent
}

func (v *variable) definition() string {
	switch {
	case !v.initialized():
		return v.declarator()
	case v.Array:
		return v.declarator() + " = {" + v.firstValues() + "}"
	}
	return v.declarator() + " = " + v.firstValues()
}

// define writes the variable's definition, its path and its first values.
func (w *writer) define(v *variable) {
	bytes := w.defineStorage(v)
	switch v.Path {
	case byPointer:
		w.body.line("%s *%s%s = %s;", v.qualifiedType(), either(v.Restrict, "__restrict ", ""), v.name, bytes)
	case byReference:
		w.body.line("%s &%s = %s;", either(v.Array, "auto", v.qualifiedType()), v.name, v.store)
	case byMember:
		w.body.line("%s.first = %d;", v.name, v.Lower)
	case byMemberPointer:
		w.body.line("struct { int first; %s *at; } %s = {%d, %s};", v.typeName, v.name, v.Lower, bytes)
	}
	if v.initialized() || v.Storage == nowhere {
		return
	}
	w.body.line("FILL(%s, %s, %d, %s);", v.Type, v.address(), v.count, v.firstValues())
	if v.Role == factors {
		for i, factor := range v.largeFactors() {
			w.body.line("%s = %s;", v.element(v.Lower+i), factor)
		}
	}
}

// defineStorage writes what holds the variable's bytes, and returns an expression for their address.
func (w *writer) defineStorage(v *variable) string {
	switch v.Storage {
	case nowhere:
		return "NULL"
	case onHeap:
		return fmt.Sprintf("(%[1]s *)malloc(%[2]d * sizeof(%[1]s))", v.typeName, v.count)
	case onStack:
		w.body.line("%s;", v.definition())
	case staticLocal:
		w.body.line("static %s;", v.definition())
	case threadLocal:
		w.body.line("static thread_local %s;", v.definition())
	case global, declared:
		w.globals.line("%s%s;", either(v.Storage == global, "static ", ""), v.definition())
	case inLibrary, declaredInLibrary:
		w.globals.line("extern %s;", v.declarator())
		w.library.line("%s%s;", either(v.Const && w.CPlus, "extern ", ""), v.definition())
	}
	if v.Storage.isDeclared() {
		w.globals.line("%s", w.directive(w.dialect.declare(v.store)))
		if v.Storage.isInLibrary() {
			w.library.line("%s", w.directive(w.dialect.declare(v.store)))
		}
	}
	return either(v.Array, "", "&") + v.store
}

// show prints every element, so that a copy past either end of a section is seen.
func (cFamily) show(w *writer, v *variable) {
	if !v.Const && v.Storage != nowhere {
		w.body.line("SHOW(%s, %d, %s);", v.address(), v.count, v.Type.format())
	}
}
