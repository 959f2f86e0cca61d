package generated

import (
	"fmt"
	"strings"
)

// Program is a source file of cases, and the file that it includes. Its arguments are the first case to run, and
// the one to stop before.
type Program struct {
	Name, Text           string
	SupportName, Support string
	HasLibrary           bool // it must also be built, with -DLIBRARY, as its own shared library
}

// Write spells the cases as one program.
func Write(flavor Flavor, cases []*Case) Program { return flavor.language().program(flavor, cases) }

// caseMark ends the comment that stands before each case.
const caseMark = "the next case\n"

// CaseAt returns the case that holds a line of a program's text, or -1 if the line is before them all.
func CaseAt(text string, line int) int {
	lines := strings.SplitAfter(text, "\n")
	return strings.Count(strings.Join(lines[:min(line, len(lines))], ""), caseMark) - 1
}

// writer spells one case.
type writer struct {
	Flavor
	*Case
	dialect                 dialect
	language                language
	function                string
	variables               []*variable // nil for those that no step mentions
	used                    []*variable // the others
	helpers                 int         // how many temporaries, routines and lambdas have been named
	chances                 int         // how many there have been to make the fault's mistake
	globals, routines, body text
	locals                  text // in Fortran, the declarations of the steps' procedure
	library                 *text
}

func newWriter(flavor Flavor, c *Case, n int) *writer {
	w := &writer{Flavor: flavor, Case: c, dialect: flavor.dialect(), language: flavor.language(), function: fmt.Sprint("case", n)}
	w.variables = make([]*variable, len(w.Variables))
	for _, step := range w.Steps {
		for _, index := range step.mentions() {
			w.variables[index] = newVariable(w.Case, index, w.function, w.language)
		}
	}
	for _, v := range w.variables {
		if v != nil {
			w.used = append(w.used, v)
		}
	}
	return w
}

// allSteps writes the case's steps, after which the host has each variable.
func (w *writer) allSteps() {
	steps := func() {
		w.steps(w.Steps)
		for _, v := range w.used {
			w.await(v)
			w.readOnHost(v)
		}
	}
	if w.Wrapper != inTeam {
		steps()
		return
	}
	w.language.construct(w, "parallel", []string{"num_threads(2)"}, func() { w.language.construct(w, "single", nil, steps) })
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
			w.language.show(w, v)
			w.language.edit(w, v, step.Edit.Value)
		}
	}
}

func (w *writer) directive(name string, clauses ...string) string {
	return w.language.directive(w.dialect.prefix(), strings.Join(append([]string{name}, clauses...), " "))
}

func (w *writer) pragma(name string, clauses ...string) {
	fmt.Fprintln(&w.body, w.directive(name, clauses...))
}
