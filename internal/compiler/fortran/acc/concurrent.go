package acc

import (
	"fmt"
	"slices"
	"strings"

	"ferry/internal/compiler/fortran/fir"
	"ferry/internal/compiler/fortran/mlir"
)

// offloadConcurrentLoops puts a kernels construct around each DO CONCURRENT that the host would run. A pure
// procedure is left alone, since such a loop may call it.
func (f *function) offloadConcurrentLoops() {
	if strings.Contains(f.op.Attribute("fir.proc_attrs"), "pure") || f.op.Has(routineMark) || strings.Contains(f.op.Attribute(declareTarget), "(any)") ||
		strings.Contains(f.op.Attribute(declareTarget), "(nohost)") {
		return
	}
	for _, o := range f.op.Find("fir.do_concurrent") {
		if enclosing(o, slices.Concat(computeConstructs, []string{"omp.target", "acc.loop"})...) == nil {
			construct := fir.Before(o).Op("acc.kernels").SetSegments(make([][]*value, len(operandsOf["acc.kernels"]))...)
			b, _ := fir.Inside(construct)
			b.Move(o)
		}
	}
}

// formConcurrentLoop converts a DO CONCURRENT.
func (f *function) formConcurrentLoop(wrapper *op) {
	o, b := wrapper.Body().Last(), fir.Before(wrapper)
	b.Move(slices.DeleteFunc(wrapper.Body().Ops(), func(other *op) bool { return other == o })...)
	groups := o.Segments()
	rank, locals := len(groups[0]), groups[3]
	l := f.newLoop(b, countedAll(b, groups), fir.Types(o.Body().Arguments[:rank]))
	l.isConcurrent = true
	mlir.Substitution{}.Pair(o.Body().Arguments[rank:], slices.Concat(locals, groups[4])).Apply(o)
	for _, group := range groups[3:] {
		for i := range group {
			group[i] = unboxed(o, group[i])
		}
	}
	l.take(o.Regions[0])
	l.dropCounters()
	l.orderByStorage()
	for i, recipe := range mlir.Split(mlir.Inside(o.Attribute("local_syms"))) {
		keepsValue := f.Symbol(recipe[1:]).Regions[1].Blocks != nil
		l.Private = true
		f.privatize(l.op, f.wholeVariable(&item{at: o, entity: locals[i]}, "local"), keepsValue)
	}
	for i, operator := range mlir.Split(mlir.Inside(o.Attribute("reduce_attrs"))) {
		if v := f.wholeVariable(&item{at: o, entity: groups[4][i]}, "reduce"); v != nil {
			l.Asked = append(l.Asked, reduction{Operator: string(operatorNames[word(operator)]), Variable: v, Item: v.name})
		}
	}
	wrapper.Remove()
}

// unboxed returns the variable of a locality clause, and has the loop use it. Flang gives it an array's descriptor.
func unboxed(loop *op, named *value) *value {
	if !named.Op.Is("fir.alloca") {
		return named
	}
	var store *op
	for _, o := range enclosing(loop, "func.func").Find("fir.store") {
		if o.Operands[1] == named {
			store = o
		}
	}
	box, substitutes := store.Operands[0], mlir.Substitution{}
	store.Remove()
	for _, load := range loop.Find("fir.load") {
		if from := load.Operands[0].Op; from.Is("hlfir.declare") && from.Operands[0] == named {
			if substitutes[load.Result()] = box; box.Op.Is("fir.embox") {
				again := mlir.Substitution{}.Clone(box.Op)
				fir.Before(load).Move(again)
				substitutes[load.Result()] = again.Result()
			}
		}
	}
	if substitutes.Apply(loop); box.Op.Is("fir.embox") {
		return box.Op.Operands[0]
	}
	return box
}

// orderByStorage makes innermost the counter that most often is an array's first subscript, as the order of a
// DO CONCURRENT's counters means nothing.
func (l *loop) orderByStorage() {
	counters, votes := l.op.Body().Arguments, map[*value]int{}
	for _, o := range l.op.Find("hlfir.designate") {
		subscripts := o.Segments()[2]
		for _, part := range slice(subscripts[:min(1, len(subscripts))], o.Block) {
			for _, v := range part.Operands {
				votes[v]++
			}
		}
	}
	best, last := slices.Index(counters, slices.MaxFunc(counters, func(a, b *value) int { return votes[a] - votes[b] })), len(counters)-1
	counters[best], counters[last] = counters[last], counters[best]
	for i := range 3 {
		l.op.Operands[3*best+i], l.op.Operands[3*last+i] = l.op.Operands[3*last+i], l.op.Operands[3*best+i]
	}
}

// findScratch returns why the iterations of a DO CONCURRENT cannot run at once, or "". They may run in any
// order, but can all use one array or structure as scratch. They do if they write it with no regard to a counter.
func (l *loop) findScratch(written access, all *uses) string {
	var terms []string
	for _, subscript := range l.subscripts(written, all) {
		for term := range subscript {
			terms = append(terms, term)
		}
	}
	text := strings.Join(terms, " ") + " "
	for _, inner := range l.op.Find(loopForm)[1:] {
		for _, counter := range inner.Body().Arguments {
			text = strings.ReplaceAll(text, termOf(counter), "")
		}
	}
	isComputed := strings.Count(text, varying)
	for _, counter := range l.op.Body().Arguments {
		isComputed -= strings.Count(text, termOf(counter))
	}
	if isComputed == 0 && slices.ContainsFunc(l.op.Body().Arguments, func(counter *value) bool { return !strings.Contains(text, termOf(counter)) }) &&
		all.any(written.variable, func(a access) bool { return a.reads && !a.descriptor && a.mayOverlap(written.place) }) {
		return fmt.Sprintf("its iterations may share '%s'; name it in 'local'", written.variable)
	}
	return ""
}
