package generated

import (
	_ "embed"
	"fmt"
	"strings"
)

//go:embed testdata/support.inc
var fortranSupport string

// fortran spells a case as a module. What C has on the heap is allocatable, and a restricted pointer is an
// assumed-shape dummy argument.
type fortran struct{}

func (f fortran) program(flavor Flavor, cases []*Case) Program {
	var all text
	if hasFault(cases) {
		all.line("#define HAS_FAULTS")
	}
	all.line(`#include "support.inc"`)
	for n, c := range cases {
		w := newWriter(flavor, c, n)
		f.writeCase(w)
		all.line("\n! %smodule %s_module\nuse support\nimplicit none\n%scontains\n%s%send module", caseMark, w.function, &w.globals, &w.routines, &w.body)
	}
	all.line("\nprogram main\nuse support")
	for n := range cases {
		all.line("use case%[1]d_module, only: case%[1]d", n)
	}
	all.line("integer :: n, round\ndo n = setting(1, 0), setting(2, %d) - 1\ncall alarm(20)\ndo round = 1, setting(0, 1)", len(cases))
	for n := range cases {
		all.line("if (n == %[1]d) call case%[1]d", n)
	}
	all.line("end do\nprint '(a)', 'end of case'\nflush (6)\nend do\nend program")
	return Program{Name: "program.F90", Text: all.String(), SupportName: "support.inc", Support: fortranSupport}
}

func (f fortran) writeCase(w *writer) {
	var dummies, actuals []string
	var outer text
	for _, v := range w.used {
		if v.Restrict {
			dummies, actuals = append(dummies, v.name), append(actuals, v.store)
		}
		f.declare(w, v, either(v.Restrict, &outer, &w.locals), &w.locals)
	}
	for _, v := range w.used {
		f.define(w, v)
	}
	w.allSteps()
	for _, v := range w.used {
		f.show(w, v)
	}
	steps := w.body.String() // they add to the declarations
	w.body.Reset()
	w.body.line("subroutine %s\n%s", w.function, &outer)
	w.body.line("call %s_steps(%s)\nend subroutine", w.function, strings.Join(actuals, ", "))
	w.body.line("subroutine %s_steps(%s)\ninteger :: n, i, row, column, round\n%sn = %d", w.function, strings.Join(dummies, ", "), &w.locals, w.Length)
	w.body.line("%send subroutine", steps)
}

// origin is the lower bound of an array.
func (v *variable) origin() int { return v.Value%3 - 1 }

func (v *variable) bounds() string {
	return either(v.Array, fmt.Sprintf("(%d:%d)", v.origin(), v.origin()+v.count-1), "")
}

// declare writes the declarations of a variable's storage, and of its path.
func (fortran) declare(w *writer, v *variable, storage, path *text) {
	kind, deferred := v.Type.inFortran(), either(v.Array, "(:)", "")
	attribute := either(v.Storage == onHeap, "allocatable", "pointer")
	if v.Storage.atFileScope() {
		storage = &w.globals
	}
	if v.Path.isMember() {
		w.globals.line("type %s_type\ninteger :: first", v.name)
		w.globals.line("%s\nend type", either(v.Path == byMember, kind+" :: at"+v.bounds(), kind+", "+attribute+" :: at"+deferred))
	}
	saved := either(v.Storage == staticLocal, ", save", "")
	switch {
	case v.Path == byMember:
		storage.line("type(%s_type)%s :: %[1]s", v.name, saved)
	case v.Storage != onHeap || v.Restrict:
		storage.line("%s%s%s :: %s%s", kind, saved, either(v.Path.isPointer() && !v.Restrict, ", target", ""), v.store, v.bounds())
	}
	switch {
	case v.Restrict:
		path.line("%s :: %s(%d:)", kind, v.name, v.origin())
	case v.Path == byPointer:
		path.line("%s, %s :: %s%s", kind, attribute, v.name, deferred)
	case v.Path == byMemberPointer:
		path.line("type(%s_type) :: %[1]s", v.name)
	case v.Storage.isDeclared():
		w.globals.line("%s", w.directive(w.dialect.declare(v.store)))
	}
}

func (f fortran) base(v *variable) string {
	return either(v.Path.isMember(), f.member(v.name, "at"), v.name)
}

// element spells the element at an index from the start of the array; a scalar ignores the index.
func (f fortran) element(v *variable, index any) string {
	return f.base(v) + either(v.Array, fmt.Sprintf("(%d + %v)", v.origin(), index), "")
}

func (f fortran) define(w *writer, v *variable) {
	if v.Path.isMember() {
		w.body.line("%s = %d", f.member(v.name, "first"), v.Lower)
	}
	if v.Storage == onHeap && !v.Restrict {
		w.body.line("allocate(%s%s)", f.base(v), v.bounds())
	} else if v.Path.isPointer() && !v.Restrict {
		w.body.line("%s => %s", f.base(v), v.store)
	}
	for i := range min(v.count, period) {
		w.body.line("%s%s = %s", f.base(v), either(v.Array, fmt.Sprintf("(%d::%d)", v.origin()+i, period), ""), f.spell(v, v.value(v.Value+i)))
	}
	if v.Role == factors {
		for i, factor := range v.largeFactors() {
			w.body.line("%s = %s", f.element(v, v.Lower+i), f.spell(v, factor))
		}
	}
}

func (fortran) directive(prefix, text string) string {
	return "!$" + prefix + " " + strings.ReplaceAll(text, "parallel for", "parallel do")
}

func (fortran) member(name, member string) string   { return name + "%" + member }
func (fortran) defineIndex(w *writer, value string) { w.body.line("i = %s", value) }

func (fortran) operator(o Operator) string {
	return [...]string{"+", "*", "max", "min", "iand", "ior", "ieor", ".and.", ".or."}[o]
}

func (fortran) construct(w *writer, directive string, clauses []string, inside func()) {
	w.pragma(directive, clauses...)
	inside()
	w.pragma("end " + directive)
}

func (fortran) loop(w *writer, counter, count string, body func()) {
	w.body.line("do %s = 0, %s - 1", counter, count)
	w.body.indent(body)
	w.body.line("end do")
}

func (fortran) checkPlace(w *writer, onDevice bool) { w.body.line("call want(.%t.)", onDevice) }

func (f fortran) edit(w *writer, v *variable, value int) {
	w.body.line("%s = %s", f.element(v, v.Lower), f.spell(v, v.value(value)))
}

// show adds 0 to a real number, as the sign of a zero may depend on the order of a reduction.
func (f fortran) show(w *writer, v *variable) {
	w.body.line("print '(a, *(1x, g0))', '%s:', %s%s", v.name, f.base(v), either(v.Type.is(floating, complexNumber), " + zero", ""))
}

func (f fortran) item(v *variable) string {
	return f.base(v) + either(v.Section, fmt.Sprintf("(%d:%[1]d + %s - 1)", v.origin()+v.Lower, v.length()), "")
}
