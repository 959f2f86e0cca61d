package acc

import (
	"slices"

	"ferry/internal/compiler/fortran/fir"
	"ferry/internal/compiler/fortran/mlir"
	"ferry/internal/compiler/openacc"
)

// loopForm is an operation of this package's own, which every counted loop of device code becomes. Its operands are
// a first value, a step and a count for each dimension, outermost first. Its block has the counters as arguments,
// and no terminator. The counters' variables are gone, as they are private (OpenACC 2.7, section 2.6.1).
const loopForm = "ferry.loop"

type reduction = openacc.Reduction[*variable]

// loop is what is known of an operation in that form.
type loop struct {
	openacc.Loop[*variable]
	*function
	op           *op
	region       *region
	clauses      clauses // Of its directive, if it has one.
	flaw         string  // What in its form keeps it from running in parallel.
	inner        []*loop
	isConcurrent bool
}

// dimension is one loop of a nest. Its values are indices.
type dimension struct{ first, step, count *value }

func (l *loop) dimensions() (all []dimension) {
	for values := range slices.Chunk(l.op.Operands, 3) {
		all = append(all, dimension{values[0], values[1], values[2]})
	}
	return all
}

// counted returns the dimension of "do first, last, step".
func counted(b *fir.Builder, first, last, step *value) dimension {
	first, step = b.Convert(fir.Index, first), b.Convert(fir.Index, step)
	distance := b.Arith("addi", b.Arith("subi", b.Convert(fir.Index, last), first), step)
	return dimension{first, step, b.Max(b.Arith("divsi", distance, step), b.Index(0))}
}

// at returns the counter's value in an iteration, counted from 0.
func (d dimension) at(b *fir.Builder, iteration *value) *value {
	return b.Arith("addi", d.first, b.Arith("muli", iteration, d.step))
}

// newLoop adds a loop with an empty body.
func (f *function) newLoop(b *fir.Builder, dimensions []dimension, types []string) *loop {
	l := &loop{function: f, op: b.Op(loopForm)}
	for _, d := range dimensions {
		l.op.Operands = append(l.op.Operands, d.first, d.step, d.count)
	}
	l.op.AddRegion().AddBlock(types...)
	l.Code, l.Line, f.loops[l.op] = l, position(l.op).Line, l
	return l
}

// formLoops gives the loops within code their form.
func (f *function) formLoops(code *op, names ...string) {
	var lastValues []*op
	for _, o := range code.Find(names...) {
		switch o.Name {
		case "acc.loop":
			f.formDirectiveLoop(o)
		case "fir.do_concurrent":
			f.formConcurrentLoop(o)
		default:
			lastValues = append(lastValues, f.formDoLoop(o)...)
		}
	}
	removeUnused(f, code)
	all := f.usesIn(code)
	for _, store := range lastValues {
		if !all.any(f.placeOf(store.Operands[1]).variable, func(a access) bool { return a.reads }) {
			store.Remove()
		}
	}
	removeUnused(f, code)
}

// take makes a region the body of the loop. Its first arguments become the counters.
func (l *loop) take(r *mlir.Region) {
	body := l.op.Body()
	entry, substitutes := r.Blocks[0], mlir.Substitution{}
	for i, counter := range body.Arguments {
		substitutes[entry.Arguments[i]] = counter
	}
	entry.Arguments = nil
	body.Insert(nil, fir.Scope(r)...)
	substitutes.Apply(l.op)
}

// dropCounters has the body use each counter itself, in place of the variable that it was stored in. It returns those variables.
func (l *loop) dropCounters() (counters []*variable) {
	for _, store := range l.op.Find("fir.store") {
		counter, home := store.Operands[0], store.Operands[1].Op
		if origin := counter; home.Is("hlfir.declare") && store.Block != nil {
			if counter.Op.Is("fir.convert") {
				origin = counter.Op.Operands[0]
			}
			if slices.Contains(l.op.Body().Arguments, origin) && len(counters) < len(l.op.Body().Arguments) {
				store.Remove()
				l.replaceVariable(home, counter)
				counters = append(counters, l.variableOf(home))
			}
		}
	}
	return counters
}

func (l *loop) replaceVariable(declare *op, counter *value) {
	substitutes := mlir.Substitution{}
	for _, o := range slices.Collect(l.op.Walk()) {
		for i, v := range o.Operands {
			if v.Op == declare && o.Is("fir.load") {
				substitutes[o.Result()] = counter
				o.Remove()
			} else if v.Op == declare && !isOpenACC(o) {
				b := fir.Before(o)
				o.Operands[i] = b.Convert(v.Type, b.Spill(counter))
			}
		}
	}
	substitutes.Apply(l.op)
}

// formDoLoop converts a DO loop with no directive. It returns the store of the counter's last value.
func (f *function) formDoLoop(o *op) []*op {
	if len(o.Results) != 1 || len(o.Body().Arguments) != 2 || !o.Next().Is("fir.store") || !fir.IsInteger(o.Result().Type) ||
		!o.Body().First().Is("fir.store") || !o.Next().Operands[1].Op.Is("hlfir.declare") {
		return nil // Flang made it for something else.
	}
	b, store := fir.Before(o), o.Next()
	d := counted(b, o.Operands[0], o.Operands[1], o.Operands[2])
	l := f.newLoop(b, []dimension{d}, fir.Types(o.Results))
	o.Body().Arguments = o.Body().Arguments[1:]
	l.take(o.Regions[0])
	l.dropCounters()
	store.Operands[0] = b.Convert(o.Result().Type, d.at(b, d.count))
	o.Remove()
	return []*op{store}
}

func countedAll(b *fir.Builder, groups [][]*value) (dimensions []dimension) {
	for i := range groups[0] {
		dimensions = append(dimensions, counted(b, groups[0][i], groups[1][i], groups[2][i]))
	}
	return dimensions
}

// formDirectiveLoop converts the loops that a directive applies to.
func (f *function) formDirectiveLoop(o *op) {
	c, b := f.clausesOf(o), fir.Before(o)
	var l *loop
	var counters []*variable
	if groups := o.Segments(); len(groups[0]) > 0 && o.Results == nil {
		l = f.newLoop(b, countedAll(b, groups), fir.Types(o.Body().Arguments))
		l.take(o.Regions[0])
		counters = l.dropCounters()
		l.checkRectangular(counters)
	} else {
		depth := max(1, len(c.arguments("tile")))
		for _, count := range mlir.Integers(c.entry("collapse")) {
			depth = max(depth, count)
		}
		l, counters = f.recoverNest(o, depth)
	}
	l.op.Location, l.clauses, l.Asked = o.Location, c, f.reductionsOf(o)
	l.Line, l.Clauses = position(o).Line, openacc.Clauses{
		Directive: true, Gang: c.has("gang"), Worker: c.has("worker"), Vector: c.has("vector"),
		Seq: c.has("seq"), Auto: c.has("auto"), Independent: c.has("independent"),
	}
	for _, i := range f.itemsOf(o, "private") {
		if v := f.wholeVariable(i, "private"); !slices.Contains(counters, v) {
			l.Private = true
			f.privatize(l.op, v, false)
		}
	}
	o.Remove()
}

// checkRectangular rejects a nest whose bounds, which flang computes before it, use its own counters.
func (l *loop) checkRectangular(counters []*variable) {
	for _, o := range slice(l.op.Operands, l.op.Block) {
		if len(counters) > 1 && o.Is("fir.load") && slices.Contains(counters[:len(counters)-1], l.placeOf(o.Operands[0]).variable) {
			l.fail(l.op, "the bounds of loops that 'collapse' or 'tile' joins cannot depend on '%s'", l.placeOf(o.Operands[0]).variable)
		}
	}
}

// operatorNames has the reductions of the directives and of DO CONCURRENT.
var operatorNames = map[string]fir.Operator{
	"add": "+", "mul": "*", "max": "max", "min": "min", "iand": "iand", "ior": "ior", "xor": "ieor",
	"land": ".and.", "lor": ".or.", "eqv": ".eqv.", "neqv": ".neqv.",
	"multiply": "*", "ieor": "ieor", "and": ".and.", "or": ".or.",
}

func (f *function) reductionsOf(directive *op) (all []reduction) {
	for _, i := range f.itemsOf(directive, "reduction") {
		operator := operatorNames[word(f.Symbol(i.at.Text("recipe")).Attribute("reductionOperator"))]
		if v := f.wholeVariable(i, "reduction"); v != nil {
			all = append(all, reduction{Operator: string(operator), Variable: v, Item: i.text})
		}
	}
	return all
}

// wholeVariable returns the variable that an item is all or a section of. It returns nil after recording an error.
func (f *function) wholeVariable(i *item, clause string) *variable {
	if !i.entity.Op.Is("hlfir.declare", privateCopy) {
		f.fail(i.at, "'%s' cannot take '%s', which is a part of a structure or a common block; use a variable", clause, i.text)
		return nil
	}
	return f.variableOf(i.entity.Op)
}

// translateOrphanedLoops translates loops that have no compute construct around them. One thread runs each.
func (f *function) translateOrphanedLoops() {
	for _, o := range f.op.Find("acc.loop") {
		f.formDirectiveLoop(o)
	}
	for _, o := range f.op.Find(loopForm) {
		if enclosing(o, computeConstructs...) == nil {
			if f.loops[o].Directive {
				f.remark(o, "loop runs sequentially; it is outside any compute construct")
			}
			f.provideFromHeap(o)
			f.loops[o].writeSequential()
		}
	}
}
