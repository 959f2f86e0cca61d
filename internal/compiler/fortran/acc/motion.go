package acc

import (
	"slices"

	"ferry/internal/compiler/fortran/fir"
	"ferry/internal/compiler/fortran/mlir"
)

// slice returns the operations of a block that values are computed by, each after those that it needs.
func slice(values []*value, block *mlir.Block) (ops []*op) {
	seen := map[*op]bool{}
	var visit func(values []*value)
	visit = func(values []*value) {
		for _, v := range values {
			if o := v.Op; o != nil && o.Block == block && !seen[o] {
				seen[o] = true
				visit(slices.Concat(o.Operands, o.Free()))
				ops = append(ops, o)
			}
		}
	}
	visit(values)
	return ops
}

// removeUnused removes from within code what computes a value that nothing uses.
func removeUnused(f *function, code *op) {
	users, all := map[*value]int{}, slices.Collect(code.Walk())
	count := func(top *op, change int) {
		for o := range top.Walk() {
			for _, v := range o.Operands {
				users[v] += change
			}
		}
	}
	count(code, 1)
	for _, o := range slices.Backward(all[1:]) {
		if len(o.Results) > 0 && !slices.ContainsFunc(o.Results, func(v *value) bool { return users[v] > 0 }) && !f.hasEffect(o) {
			count(o, -1)
			o.Remove()
		}
	}
}

// sinkTemporaries moves the storage that only a construct uses to just before the code that uses it, so that
// each gang or thread that runs that code has its own.
func (f *function) sinkTemporaries(construct *op) {
	places := map[*op]*op{} // For each allocation, the first operation of the innermost block that holds all its uses.
	var order []*op
	for o := range f.op.Walk() {
		for _, v := range o.Operands {
			if !v.Op.Is("fir.alloca") || v.Op.Operands != nil {
				continue
			}
			user := o
			if o.Is("fir.save_result") { // The call will write it.
				user = o.Operands[0].Op
			}
			if first, isKnown := places[v.Op]; isKnown {
				places[v.Op] = commonPlace(first, user)
			} else {
				places[v.Op], order = user, append(order, v.Op)
			}
		}
	}
	for _, allocation := range order {
		place := places[allocation]
		for place.Parent().Within(construct) && !place.Parent().Is(loopForm) && place.Parent() != construct {
			place = place.Parent()
		}
		if place.Parent().Within(construct) {
			fir.Before(place).Move(allocation)
		}
	}
}

// commonPlace returns what holds first, in the innermost block that also holds a later operation.
func commonPlace(first, later *op) *op {
	for ; ; first = first.Parent() {
		for o := later; o != nil; o = o.Parent() {
			if o.Block == first.Block {
				return first
			}
		}
	}
}

// onlyLoop returns the loop that is all that a block does, but for computing values, or nil.
func (f *function) onlyLoop(b *mlir.Block) (only *loop) {
	for o := b.First(); o != nil; o = o.Next() {
		if f.loops[o] != nil && only == nil {
			only = f.loops[o]
		} else if f.hasEffect(o) {
			return nil
		}
	}
	return only
}

// isFixedIn reports whether operations give the same values wherever they stand within code with the given uses.
func (f *function) isFixedIn(ops []*op, all *uses) bool {
	computed := f.usesIn(ops...)
	return !slices.ContainsFunc(computed.order, func(v *variable) bool { return computed.any(v, all.disturbs) })
}

// isSafeEarly reports whether o can run where the program would not reach it: it follows no pointer, takes no
// element, and divides by no variable.
func (f *function) isSafeEarly(o *op) bool {
	if o.Is("arith.divsi", "arith.remsi") {
		_, isConstant := fir.ConstantOf(o.Operands[1])
		return isConstant
	}
	return o.Regions == nil && !o.Is("fir.call", "fir.alloca", "hlfir.declare", privateCopy, "hlfir.apply") && !isReadingIntrinsic(o) &&
		!slices.ContainsFunc(o.Operands, func(v *value) bool {
			p := f.placeOf(v)
			return fir.IsEntity(v) && (p.variable == nil || fir.IsOptional(p.variable.Result())) ||
				o.Is("fir.load") && (p.indirect || slices.ContainsFunc(p.steps, func(step *op) bool { return len(step.Segments()[2]) > 0 }))
		})
}

// merge makes one iteration space of the loop and the only one inside it, if that one's bounds are fixed.
func (l *loop) merge(inner *loop) bool {
	body := l.op.Body()
	if l.onlyLoop(body) != inner {
		return false
	}
	bounds, prefix := slice(inner.op.Operands, body), slices.DeleteFunc(body.Ops(), func(o *op) bool { return o == inner.op })
	usesCounter := func(o *op) bool {
		return slices.ContainsFunc(o.Operands, func(v *value) bool { return v.Block == body })
	}
	if usesCounter(inner.op) || slices.ContainsFunc(bounds, func(o *op) bool { return usesCounter(o) || !l.isSafeEarly(o) }) ||
		!l.isFixedIn(prefix, l.usesIn(l.op)) {
		return false
	}
	fir.Before(l.op).Move(bounds...)
	substitutes := mlir.Substitution{}
	for _, counter := range inner.op.Body().Arguments {
		substitutes[counter] = body.AddArgument(counter.Type)
	}
	fir.Before(inner.op).Move(inner.op.Body().Ops()...)
	inner.op.Remove()
	substitutes.Apply(l.op)
	l.op.Operands, l.inner = append(l.op.Operands, inner.op.Operands...), inner.inner
	return true
}
