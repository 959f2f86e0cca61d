package acc

import (
	"slices"

	"ferry/internal/compiler/fortran/fir"
	"ferry/internal/compiler/fortran/mlir"
	"ferry/internal/compiler/openacc"
)

// kernelForm is an operation of this package's own, whose block is the code of one kernel.
const kernelForm = "ferry.kernel"

// kernel is code that runs on the device as one target region. Package openacc schedules its loops, from the
// facts that this file gives.
type kernel struct {
	openacc.Kernel[*variable]
	*region
	op         *op
	inHostLoop bool
	outermost  []*loop
	whole      *loop
	uses       *uses
	reduced    []reduction
}

func (r *region) addKernel(block *mlir.Block, code []*op) {
	k := &kernel{region: r, op: &op{Name: kernelForm, Location: r.op.Location}, inHostLoop: block != r.op.Body()}
	block.Insert(operandOp(code), k.op)
	if r.construct == openacc.Kernels && code != nil && r.loops[code[len(code)-1]] != nil {
		k.op.Location = code[len(code)-1].Location
	}
	k.op.AddRegion().AddBlock().Insert(nil, code...)
	r.kernels = append(r.kernels, k)
}

func operandOp(ops []*op) *op {
	if ops == nil {
		return nil
	}
	return ops[0]
}

func (k *kernel) plan() {
	k.Kernel = openacc.Kernel[*variable]{
		Construct: k.construct, Combined: k.region.op.Has("combined"), HasGangCount: k.clausesOf(k.region.op).has("num_gangs"), Asked: k.asked, Code: k,
	}
	k.uses, k.outermost = k.usesIn(k.op), k.findLoops(k.op, false)
	if only := k.onlyLoop(k.op.Body()); len(k.outermost) == 1 && only == k.outermost[0] {
		// Each thread computes what comes before the loop, while others already run it.
		prefix := slices.DeleteFunc(k.op.Body().Ops(), func(o *op) bool { return o == only.op })
		if only.Directive || k.isFixedIn(prefix, k.uses) {
			k.whole = only
		}
	}
	k.reduced = k.SharedByReduction()
	asked := slices.Clone(k.Asked)
	for _, o := range k.op.Find(loopForm) {
		asked = append(asked, k.loops[o].Asked...)
	}
	for _, r := range asked {
		if t := r.Variable.Element; !r.Variable.isScalar() && (fir.IsComplex(t) || fir.IsReal(t) && fir.Width(t) > 64 || r.Variable.AssumedRank) {
			k.OneGang = "the elements of '" + r.Item + "' cannot be combined atomically"
			k.OneThread = k.OneGang
		}
	}
	k.Schedule()
	k.describe(k.outermost)
}

func (k *kernel) describe(loops []*loop) {
	for _, l := range loops {
		k.remark(l.op, k.Describe(&l.Loop))
		k.describe(l.inner)
	}
}

func scheduled(loops []*loop) (all []*openacc.Loop[*variable]) {
	for _, l := range loops {
		all = append(all, &l.Loop)
	}
	return all
}

func (k *kernel) Loops() []*openacc.Loop[*variable] { return scheduled(k.outermost) }

func (k *kernel) Whole() *openacc.Loop[*variable] {
	if k.whole == nil {
		return nil
	}
	return &k.whole.Loop
}

func (k *kernel) IsShared(v *variable) bool {
	switch {
	case k.Declares(v) || slices.Contains(k.privates, v):
		return false
	case openacc.Reduces(k.reduced, v):
		return true
	case v.isScalar():
		return k.SharesScalar(k.hasDataClause(v))
	}
	return !v.isPointer()
}

func (k *kernel) Declares(v *variable) bool { return v.Within(k.op) }

func (k *kernel) Mentions(v *variable) int { return len(k.uses.of[v]) }

// WhyOneGang finds a call that every gang would make, of a procedure that may have a gang loop. Its caller runs
// all of such a loop.
func (k *kernel) WhyOneGang() string {
	for _, call := range k.op.Find("fir.call") {
		around := enclosing(call, loopForm)
		for around != nil && !k.loops[around].Gangs {
			around = enclosing(around, loopForm)
		}
		if around == nil && k.mayShareAmongGangs(call) {
			return "'" + fir.SourceName(call.Text("callee")) + "' may be a gang routine"
		}
	}
	return ""
}

func (f *function) mayShareAmongGangs(call *op) bool {
	callee := f.Symbol(call.Text("callee"))
	if routine, isRoutine := f.routineOf(callee); isRoutine && call.Has("callee") {
		return routine.Has("gang") || routine.Has("gangDim")
	}
	return !isHarmless(f.Module, call) && (!call.Has("callee") || !callee.Has("fir.runtime"))
}

func (l *loop) Inner() []*openacc.Loop[*variable] { return scheduled(l.inner) }

func (l *loop) Depth() int { return len(l.op.Operands) / 3 }

// CalledLevel is always "", as the thread that calls a routine runs all its loops.
func (l *loop) CalledLevel() string { return "" }

// UnknownCall is always 0, for the same reason.
func (l *loop) UnknownCall() int { return 0 }

func (l *loop) Uses() (found []openacc.Use[*variable]) {
	all := l.usesIn(l.op)
	for _, v := range all.order {
		if !v.Within(l.op) {
			found = append(found, l.use(v, all))
		}
	}
	return found
}

func (l *loop) use(v *variable, all *uses) openacc.Use[*variable] {
	u := openacc.Use[*variable]{Variable: v, Name: v.name, Mentions: len(all.of[v]), Object: !v.isScalar() && !v.isPointer()}
	if u.Updated = all.writes(v); u.Object {
		u.Stored = u.Updated
		return u
	}
	if u.Written = all.changes(v); !u.Written {
		return u
	}
	isAtomic := func(a access) bool { return a.op.Is("omp.atomic.update", "omp.atomic.write") }
	u.Changed = all.any(v, func(a access) bool { return a.writes && a.isOwn() && !a.op.Is("fir.call") })
	u.Exposed, u.Read = u.Changed, all.any(v, func(a access) bool { return a.reads && a.isOwn() })
	u.Flow, u.Dead = l.regionFlow(l.op.Regions[0], v), l.isDeadAfter(l.op, v)
	if u.Reads = u.Reads || all.any(v, isAtomic); v.isScalar() {
		operator, proven := l.impliedReduction(all.of[v])
		u.Operator, u.Proven = string(operator), proven
	}
	return u
}
