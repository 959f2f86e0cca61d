package generated

import (
	_ "embed"
	"fmt"
	"strings"
)

// Support is support.h, which every program includes.
//
//go:embed testdata/support.h
var Support string

// Program is a source file of cases. Its arguments are the first case to run, and the one to stop before.
type Program struct {
	Text       string
	HasLibrary bool // it must also be built, with -DLIBRARY, as its own shared library
}

// Write spells the cases as one program.
func Write(flavor Flavor, cases []*Case) Program {
	var library, functions text
	var names []string
	for n, c := range cases {
		w := writer{Flavor: flavor, Case: c, dialect: flavor.dialect(), function: fmt.Sprint("case", n), library: &library}
		w.write()
		functions.line("\n%s%s", &w.globals, &w.body)
		names = append(names, w.function)
	}
	functions.line("int main(int argc, char **argv) { RUN(argc, argv, %s); }", strings.Join(names, ", "))

	const include = "#include \"support.h\"\n"
	main := either(strings.Contains(functions.String(), "complex_"), "#define USES_COMPLEX\n", "") + include + functions.String()
	if library.Len() == 0 {
		return Program{Text: main}
	}
	return Program{Text: fmt.Sprintf("#ifdef LIBRARY\n%s%s#else\n%s#endif\n", include, &library, main), HasLibrary: true}
}

// writer spells one case.
type writer struct {
	Flavor
	*Case
	dialect       dialect
	function      string
	variables     []*variable // nil for those that no step mentions
	helpers       int         // how many temporaries, routines and lambdas have been named
	globals, body text
	library       *text
}

func (w *writer) write() {
	w.variables = make([]*variable, len(w.Variables))
	for _, step := range w.Steps {
		for _, index := range step.mentions() {
			w.variables[index] = newVariable(w.Case, index, w.function)
		}
	}
	var used []*variable
	var parameters, arguments []string
	for _, v := range w.variables {
		if v == nil {
			continue
		}
		used = append(used, v)
		if v.typeName != v.Type.String() {
			parameters, arguments = append(parameters, "class "+v.typeName), append(arguments, v.Type.String())
		}
	}
	heading := fmt.Sprintf("static void %s(void)", w.function)
	if parameters == nil {
		w.body.block(heading, func() { w.functionBody(used) })
		return
	}
	w.body.line("template <%s>", strings.Join(parameters, ", "))
	w.body.block(fmt.Sprintf("static void %s_template()", w.function), func() { w.functionBody(used) })
	w.body.line("%s { %s_template<%s>(); }", heading, w.function, strings.Join(arguments, ", "))
}

func (w *writer) functionBody(variables []*variable) {
	w.body.line("int n = %d;", w.Length)
	for _, v := range variables {
		w.define(v)
	}
	steps := func() {
		w.steps(w.Steps)
		for _, v := range variables {
			w.await(v)
			w.readOnHost(v)
		}
	}
	switch w.Wrapper {
	case inLambda:
		w.body.block("auto steps = [&]", steps)
		w.body.line("; steps();")
	case inTeam:
		w.pragma("parallel num_threads(2)")
		w.pragma("single")
		w.body.block("", steps)
	default:
		steps()
	}
	for _, v := range variables {
		w.show(v)
		if v.Storage == onHeap {
			w.body.line("free(%s);", v.base())
		} else if v.initialized() && !v.Const && v.Storage != onStack { // so that the case can run again
			w.body.line("%s = %s;", v.store, v.firstValues())
		}
	}
}

func (w *writer) steps(steps []Step) {
	for len(steps) > 0 {
		step := steps[0]
		steps = steps[1:]
		switch {
		case step.Region != nil:
			w.region(step.Region)
		case step.Hold != nil:
			span := min(step.Hold.Span, len(steps))
			w.hold(step.Hold, steps[:span])
			steps = steps[span:]
		default:
			v := w.variables[step.Edit.Variable]
			w.writeOnHost(v)
			w.show(v)
			w.body.line("%s = %s;", v.element(v.Lower), v.value(step.Edit.Value))
		}
	}
}

func (w *writer) pragma(directive string, clauses ...string) {
	w.body.pragma(w.dialect, directive, clauses...)
}
