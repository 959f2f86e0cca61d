package acc

import (
	"slices"

	"ferry/internal/compiler/fortran/fir"
	"ferry/internal/compiler/fortran/mlir"
	"ferry/internal/compiler/openacc"
)

// hoistVariables leaves to the host the variables that a kernels construct declares, so that its kernels can share them.
func (r *region) hoistVariables() {
	if r.call.isAsync { // They would be gone before they were copied back.
		return
	}
	for _, o := range r.op.Body().Ops() {
		if o.Is("hlfir.declare") && o.Operands[0].Op.Is("fir.alloca") {
			needed := slice(o.Results, r.op.Body())
			if !slices.ContainsFunc(needed, func(o *op) bool { return len(r.accessesOf(o)) > 0 || r.hasEffect(o) }) {
				r.call.b.Move(needed...)
			}
		}
	}
}

// splitKernels turns a kernels construct into a sequence of kernels, and reports whether it could. Each parallel
// loop gets one of its own, so that it can use every gang and is complete before the next statement starts.
func (r *region) splitKernels() bool {
	// A pointer's association on the device cannot pass through the host.
	if slices.ContainsFunc(r.uses.order, func(v *variable) bool { return v.Mutable && r.uses.changes(v) && !v.Within(r.op) }) {
		return false
	}
	remarks := r.remarks
	r.split(r.op.Body())
	if r.separateKernels() {
		r.kernels = slices.DeleteFunc(r.kernels, func(k *kernel) bool { return k.op.Block == nil })
		return true
	}
	for _, k := range r.kernels {
		fir.Before(k.op).Move(k.op.Body().Ops()...)
		k.op.Remove()
	}
	r.kernels, r.remarks = nil, remarks
	return false
}

func (r *region) split(block *mlir.Block) {
	var sequential, prefix []*op // The prefix has no effect, and belongs to what follows.
	flush := func() {
		if sequential != nil {
			r.addKernel(block, sequential)
		}
		sequential = nil
	}
	for _, o := range block.Ops() {
		switch l := r.loops[o]; {
		case l != nil && l.Dependence == "":
			flush()
			r.addKernel(block, append(prefix, o))
		case l != nil && r.runsOnHost(l) && !slices.ContainsFunc(prefix, func(o *op) bool { return !r.hostCanEvaluate(o) }):
			flush()
			r.remark(o, openacc.OnHost)
			r.split(o.Body())
		case r.hasEffect(o):
			sequential = append(append(sequential, prefix...), o)
		default:
			prefix = append(prefix, o)
			continue
		}
		prefix = nil
	}
	sequential = append(sequential, prefix...)
	flush()
}

// runsOnHost reports whether a sequential loop, such as one over time steps, has parallel loops for the host to launch.
func (r *region) runsOnHost(l *loop) bool {
	return l.flaw == "" && !l.Private && slices.ContainsFunc(l.inner, func(inner *loop) bool {
		return inner.op.Parent() == l.op && (inner.Dependence == "" || r.runsOnHost(inner))
	})
}

// hostCanEvaluate reports whether an operation reads only what is the same on the host and on the device.
func (r *region) hostCanEvaluate(o *op) bool {
	return (o.Is("arith.divsi", "arith.remsi") || r.isSafeEarly(o)) && !slices.ContainsFunc(r.accessesOf(o), func(a access) bool {
		v := a.variable
		return !a.isOwn() || v.Within(r.op) || r.uses.changes(v) || !a.descriptor && (!v.isScalar() || r.hasDataClause(v) && !slices.Contains(r.privates, v))
	})
}

// separateKernels has each kernel compute again the values that it takes from an earlier one, and reports whether all can.
func (r *region) separateKernels() bool {
	for n, k := range r.kernels {
		b, copies := fir.AtStart(k.op.Body()), mlir.Substitution{}
		for _, v := range k.op.Free() {
			if !r.recompute(b, v, n, copies) {
				return false
			}
		}
		copies.Apply(k.op)
	}
	for o := range r.op.Walk() { // The host's loops cannot take values from a kernel.
		if enclosing(o, kernelForm) == nil && o != r.op && slices.ContainsFunc(o.Operands, func(v *value) bool { return v.Op != nil && enclosing(v.Op, kernelForm) != nil }) {
			return false
		}
	}
	for _, k := range r.kernels {
		if removeUnused(r.function, k.op); k.op.Body().First() == nil {
			k.op.Remove()
		}
	}
	return true
}

func (r *region) recompute(b *fir.Builder, v *value, user int, copies mlir.Substitution) bool {
	if v.Op == nil || copies[v] != nil {
		return true
	}
	o := v.Op
	source := slices.IndexFunc(r.kernels[:user], func(k *kernel) bool { return o.Within(k.op) })
	if source < 0 {
		return true
	}
	between := r.uses
	if r.kernels[source].op.Block == r.kernels[user].op.Block {
		between = r.usesIn(opsFrom(r.kernels[source].op, r.kernels[user].op)...)
	}
	if r.hasEffect(o) || o.Is("fir.alloca", privateCopy) || fir.TypeOf(v).Expression || !r.isFixedIn([]*op{o}, between) ||
		slices.ContainsFunc(slices.Concat(o.Operands, o.Free()), func(v *value) bool { return !r.recompute(b, v, user, copies) }) {
		return false
	}
	b.Move(copies.Clone(o))
	return true
}

// opsFrom returns the operations of a block from first up to end.
func opsFrom(first, end *op) (ops []*op) {
	for ; first != end; first = first.Next() {
		ops = append(ops, first)
	}
	return ops
}
