package generated

import "fmt"

// region writes a compute construct, after whatever must come before it.
func (w *writer) region(r *Region) {
	clauses := w.dataClauses(r)
	r = w.withRace(r)
	if r.Condition != noCondition {
		clauses = append(clauses, w.dialect.condition(either(r.Condition == trueCondition, "n >= 0", "n < 0")))
	}
	var statements []func()
	for _, s := range r.Statements {
		statements = append(statements, w.language.prepare(w, s))
	}
	if r.Repeats == 0 {
		w.construct(r, clauses, statements)
		return
	}
	w.language.loop(w, "round", fmt.Sprint(1+r.Repeats), func() { w.construct(r, clauses, statements) })
}

func (w *writer) construct(r *Region, clauses []string, statements []func()) {
	form := w.form(r)
	checkPlace := func() { w.language.checkPlace(w, r.Condition != falseCondition) }
	if form.sequential { // a call in the loop would keep the translator from running it in parallel
		w.language.construct(w, form.compute, clauses, func() {
			checkPlace()
			w.loops(r, statements)
		})
		return
	}
	loopClauses := w.reductions(r)
	if r.Tuning > 0 {
		loopClauses = append(loopClauses, form.tunings[r.Tuning-1])
	}
	if r.Collapse {
		loopClauses = append(loopClauses, "collapse(2)")
	}
	loopClauses = append(loopClauses, w.privateIndex(r)...)
	loops := func() { w.loops(r, append([]func(){checkPlace}, statements...)) }
	if form.loop == "" {
		w.pragma(form.compute, append(clauses, loopClauses...)...)
		loops()
		return
	}
	inside := func() {
		w.pragma(form.loop, loopClauses...)
		loops()
	}
	if w.Fortran {
		w.language.construct(w, form.compute, clauses, inside)
	} else { // braces would keep clang from joining the two directives
		w.pragma(form.compute, clauses...)
		inside()
	}
}

// privateIndex returns the clause that OpenMP needs in Fortran, where a nest's body cannot declare i.
func (w *writer) privateIndex(r *Region) []string {
	return either(w.Fortran && !w.OpenACC && (r.Collapse || w.form(r).inner != ""), []string{"private(i)"}, nil)
}

func (w *writer) reductions(r *Region) []string {
	var clauses []string
	for _, v := range w.reduced(r) {
		clauses = append(clauses, fmt.Sprintf("reduction(%s: %s)", w.language.operator(v.Operator), v.item()))
	}
	return clauses
}

// loops writes one loop or two, in which i takes each value below n.
func (w *writer) loops(r *Region, statements []func()) {
	body := func() {
		for _, write := range statements {
			write()
		}
	}
	inner := w.form(r).inner
	if inner == "" && !r.Collapse {
		w.language.loop(w, "i", "n", body)
		return
	}
	columns := 3
	for w.Length%columns != 0 {
		columns--
	}
	w.language.loop(w, "row", fmt.Sprint("n / ", columns), func() {
		if inner != "" {
			w.pragma(inner, append(w.reductions(r), w.privateIndex(r)...)...)
		}
		w.language.loop(w, "column", fmt.Sprint(columns), func() {
			w.language.defineIndex(w, fmt.Sprintf("row * %d + column", columns))
			body()
		})
	})
}
