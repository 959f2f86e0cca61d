package generated

import "fmt"

// region writes a compute construct, after whatever must come before it.
func (w *writer) region(r *Region) {
	clauses := w.dataClauses(r)
	if r.Condition != noCondition {
		clauses = append(clauses, w.dialect.condition(either(r.Condition == trueCondition, "n >= 0", "n < 0")))
	}
	var statements []func()
	for _, s := range r.Statements {
		statements = append(statements, w.prepare(s))
	}
	if r.Repeats == 0 {
		w.construct(r, clauses, statements)
		return
	}
	w.body.block(fmt.Sprintf("for (int round = 0; round < %d; round++)", 1+r.Repeats), func() { w.construct(r, clauses, statements) })
}

func (w *writer) construct(r *Region, clauses []string, statements []func()) {
	form := w.form(r)
	checkPlace := func() { w.body.line("%s", either(r.Condition == falseCondition, "WANT_HOST();", "WANT_DEVICE();")) }
	if form.sequential { // a call in the loop would keep the translator from running it in parallel
		w.pragma(form.compute, clauses...)
		w.body.block("", func() {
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
	if form.loop == "" {
		w.pragma(form.compute, append(clauses, loopClauses...)...)
	} else {
		w.pragma(form.compute, clauses...)
		w.pragma(form.loop, loopClauses...)
	}
	w.loops(r, append([]func(){checkPlace}, statements...))
}

func (w *writer) reductions(r *Region) []string {
	var clauses []string
	for _, v := range w.reduced(r) {
		clauses = append(clauses, fmt.Sprintf("reduction(%s: %s)", v.Operator, v.item()))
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
		w.body.block("for (int i = 0; i < n; i++)", body)
		return
	}
	columns := 3
	for w.Length%columns != 0 {
		columns--
	}
	w.body.block(fmt.Sprintf("for (int row = 0; row < n / %d; row++)", columns), func() {
		if inner != "" {
			w.pragma(inner, w.reductions(r)...)
		}
		w.body.block(fmt.Sprintf("for (int column = 0; column < %d; column++)", columns), func() {
			w.body.line("int i = row * %d + column;", columns)
			body()
		})
	})
}
