package acc

import (
	"slices"

	"ferry/internal/compiler/fortran/fir"
	"ferry/internal/compiler/fortran/mlir"
	"ferry/internal/compiler/openacc"
)

// Flang lowers a loop to branches if anything within it jumps, as "do while", "exit" and "select case" do:
//
//	entry:  store the count; store the first value in the counter; go to test
//	test:   if the count is above 0, go to body, and else to exit
//	body:   ...
//	latch:  lower the count; add the step to the counter; go to test
//
// This file finds the loop in those blocks again.

// recoverNest converts a directive's region of branches. If it holds no counted loop, the result has no dimension,
// and runs the region once.
func (f *function) recoverNest(o *op, depth int) (*loop, []*variable) {
	r, b := o.Regions[0], fir.Before(o)
	if o.Results != nil { // It says whether the loop returned from the procedure.
		b.Move(fir.Scope(r, o.Results...)...)
		return f.newLoop(b, nil, nil), nil
	}
	l, counters, flaw := f.recoverLoop(r, depth)
	if l == nil {
		l = f.newLoop(b, nil, nil)
		l.flaw = flaw
		l.take(r)
		return l, nil
	}
	b.Move(fir.Scope(r)...)
	return l, counters
}

// recoverLoop leaves the region with one block, which holds the loop. Or else it says why not.
func (f *function) recoverLoop(r *mlir.Region, depth int) (l *loop, counters []*variable, flaw string) {
	entry := r.Blocks[0]
	jump := entry.Last()
	if !jump.Is("cf.br") || !jump.Previous().Is("fir.store") || !jump.Successors[0].Last().Is("cf.cond_br") {
		return nil, nil, openacc.Uncountable
	}
	test, start := jump.Successors[0], jump.Previous()
	exit, body := test.Last().Successors[1], reachable(test.Last().Successors[0], test)
	latches := slices.DeleteFunc(slices.Clone(body), func(b *mlir.Block) bool { return !slices.Contains(b.Last().Successors, test) })
	if len(latches) != 1 || !test.First().Is("fir.load") || !test.First().Operands[0].Op.Is("fir.alloca") {
		return nil, nil, openacc.Uncountable
	}
	latch, remaining := latches[0], test.First().Operands[0]
	setting, lowering, advance := storeTo(entry, remaining), storeTo(latch, remaining), latch.Last().Previous()
	if setting == nil || lowering == nil || !advance.Is("fir.store") || !advance.Operands[0].Op.Is("arith.addi") || !start.Operands[1].Op.Is("hlfir.declare") {
		return nil, nil, openacc.Uncountable
	}
	if exit.Last().Successors != nil || slices.ContainsFunc(body, func(b *mlir.Block) bool { return b.Last().Successors == nil && !b.Last().Is("fir.unreachable") }) {
		return nil, nil, openacc.EndsEarly
	}

	b, step := fir.Before(jump), advance.Operands[0].Op.Operands[1]
	b.Move(slice([]*value{step}, latch)...)
	count := b.Max(b.Convert(fir.Index, setting.Operands[0]), b.Index(0))
	l = f.newLoop(b, []dimension{{b.Convert(fir.Index, start.Operands[0]), b.Convert(fir.Index, step), count}}, []string{start.Operands[0].Type})
	b.Move(exit.Ops()...)
	for _, o := range []*op{setting, lowering, advance, start, jump} {
		o.Remove()
	}
	latch.Last().Name, latch.Last().Successors = "acc.yield", nil
	r.Blocks = r.Blocks[:1]

	blocks := l.op.AddRegion() // They must lie within the loop while the next is found.
	blocks.Take(body...)
	counters = []*variable{f.variableOf(start.Operands[1].Op)}
	l.replaceVariable(counters[0].op, l.op.Body().Arguments[0])
	var inner *loop
	if depth > 1 {
		var others []*variable
		inner, others, _ = f.recoverLoop(blocks, depth-1)
		counters = append(counters, others...)
	}
	l.op.Body().Insert(nil, fir.Scope(blocks)...)
	l.op.Regions = l.op.Regions[:1]
	if removeUnused(f, l.op); inner != nil {
		l.merge(inner)
	}
	return l, counters, ""
}

// reachable returns the blocks that can follow first without passing stop, in the order of their region.
func reachable(first, stop *mlir.Block) []*mlir.Block {
	seen := map[*mlir.Block]bool{first: true}
	for pending := []*mlir.Block{first}; len(pending) > 0; pending = pending[1:] {
		for _, next := range pending[0].Last().Successors {
			if !seen[next] && next != stop {
				seen[next], pending = true, append(pending, next)
			}
		}
	}
	others := slices.DeleteFunc(slices.Clone(first.Region.Blocks), func(b *mlir.Block) bool { return !seen[b] || b == first })
	return slices.Insert(others, 0, first)
}

func storeTo(b *mlir.Block, address *value) *op {
	o := b.Last()
	for o != nil && (!o.Is("fir.store") || o.Operands[1] != address) {
		o = o.Previous()
	}
	return o
}

// mayRepeat reports whether an operation other than a formed loop can run what it holds more than once.
func mayRepeat(o *op) bool {
	if !o.Is("scf.execute_region") {
		return o.Is("fir.do_loop", "fir.iterate_while")
	}
	earlier := map[*mlir.Block]bool{}
	return slices.ContainsFunc(o.Regions[0].Blocks, func(b *mlir.Block) bool {
		earlier[b] = true
		return slices.ContainsFunc(b.Last().Successors, func(next *mlir.Block) bool { return earlier[next] })
	})
}
