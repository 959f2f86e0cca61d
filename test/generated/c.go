package generated

import (
	_ "embed"
	"fmt"
	"strings"
)

//go:embed testdata/support.h
var cSupport string

// cFamily is C and C++. variable.go and statement.go have the rest of their spelling.
type cFamily struct{}

func (cFamily) program(flavor Flavor, cases []*Case) Program {
	var library, functions text
	var names []string
	for n, c := range cases {
		w := newWriter(flavor, c, n)
		w.library = &library
		w.writeFunction()
		functions.line("\n// %s%s%s", caseMark, &w.globals, &w.body)
		names = append(names, w.function)
	}
	functions.line("int main(int argc, char **argv) { RUN(argc, argv, %s); }", strings.Join(names, ", "))

	const include = "#include \"support.h\"\n"
	p := Program{Name: either(flavor.CPlus, "program.cpp", "program.c"), SupportName: "support.h", Support: cSupport}
	p.Text = either(strings.Contains(functions.String(), "complex_"), "#define USES_COMPLEX\n", "") + include + functions.String()
	if p.HasLibrary = library.Len() > 0; p.HasLibrary {
		p.Text = fmt.Sprintf("#ifdef LIBRARY\n%s%s#else\n%s#endif\n", include, &library, p.Text)
	}
	return p
}

func (w *writer) writeFunction() {
	var parameters, arguments []string
	for _, v := range w.used {
		if v.typeName != v.Type.String() {
			parameters, arguments = append(parameters, "class "+v.typeName), append(arguments, v.Type.String())
		}
	}
	heading := fmt.Sprintf("static void %s(void)", w.function)
	if parameters == nil {
		w.body.block(heading, w.functionBody)
		return
	}
	w.body.line("template <%s>", strings.Join(parameters, ", "))
	w.body.block(fmt.Sprintf("static void %s_template()", w.function), w.functionBody)
	w.body.line("%s { %s_template<%s>(); }", heading, w.function, strings.Join(arguments, ", "))
}

func (w *writer) functionBody() {
	w.body.line("int n = %d;", w.Length)
	for _, v := range w.used {
		w.define(v)
	}
	if w.Wrapper == inLambda {
		w.body.block("auto steps = [&]", w.allSteps)
		w.body.line("; steps();")
	} else {
		w.allSteps()
	}
	for _, v := range w.used {
		w.language.show(w, v)
		if v.Storage == onHeap {
			w.body.line("free(%s);", v.base())
		} else if v.initialized() && !v.Const && v.Storage != onStack { // so that the case can run again
			w.body.line("%s = %s;", v.store, v.firstValues())
		}
	}
}

func (cFamily) directive(prefix, text string) string { return "#pragma " + prefix + " " + text }
func (cFamily) member(name, member string) string    { return name + "." + member }
func (cFamily) operator(o Operator) string           { return o.String() }
func (cFamily) defineIndex(w *writer, value string)  { w.body.line("int i = %s;", value) }

func (cFamily) construct(w *writer, directive string, clauses []string, inside func()) {
	w.pragma(directive, clauses...)
	w.body.block("", inside)
}

func (cFamily) loop(w *writer, counter, count string, body func()) {
	w.body.block(fmt.Sprintf("for (int %[1]s = 0; %[1]s < %[2]s; %[1]s++)", counter, count), body)
}

func (cFamily) checkPlace(w *writer, onDevice bool) {
	w.body.line("%s", either(onDevice, "WANT_DEVICE();", "WANT_HOST();"))
}

func (cFamily) edit(w *writer, v *variable, value int) {
	w.body.line("%s = %s;", v.element(v.Lower), v.value(value))
}
