package acc

import (
	"cmp"
	"slices"

	"ferry/internal/compiler/fortran/fir"
	"ferry/internal/compiler/fortran/mlir"
	"ferry/internal/compiler/openacc"
)

// region is a compute construct being translated. Its operation has one block, with no terminator.
type region struct {
	*function
	op        *op
	construct string
	call      *call
	data      []*item // Its data clauses, after those of the constructs and declare directives around it.
	outerData int     // How many of those are not its own.
	defaults  string
	privates  []*variable
	copied    []*variable // Those that are firstprivate.
	asked     []reduction
	uses      *uses
	kernels   []*kernel
	mapped    map[*variable]bool // What its kernels find in the device's memory.
}

func (f *function) newRegion(o *op) *region {
	r := &region{function: f, op: o, construct: o.Name[len("acc."):], asked: f.reductionsOf(o), mapped: map[*variable]bool{}}
	r.defaults = word(o.Attribute("defaultAttr"))
	for around := enclosing(o, "acc.data"); around != nil; around = enclosing(around, "acc.data") {
		r.data, r.defaults = slices.Concat(f.itemsOf(around), r.data), cmp.Or(r.defaults, word(around.Attribute("defaultAttr")))
	}
	r.data = slices.Concat(f.declares, r.data)
	r.outerData = len(r.data)
	for _, i := range f.itemsOf(o) {
		switch i.clause {
		case "reduction":
		case "private", "firstprivate":
			if v := f.wholeVariable(i, i.clause); v != nil {
				if r.privates = append(r.privates, v); i.clause == "firstprivate" {
					r.copied = append(r.copied, v)
				}
			}
		default:
			r.data = append(r.data, i)
		}
	}
	code := fir.Scope(o.Regions[0])
	o.Regions = nil
	o.AddRegion().AddBlock().Insert(nil, code...)
	r.passHostVariables()
	f.formLoops(o, "acc.loop", "fir.do_loop", "fir.do_concurrent")
	for _, l := range o.Find(loopForm) {
		f.loops[l].region = r
	}
	r.keepAllocations()
	r.call = f.directiveCall(o, "compute")
	return r
}

// clauseOf returns the innermost item of a data clause that names a variable or its common block, or nil.
func (r *region) clauseOf(v *variable) *item {
	for _, i := range slices.Backward(r.data) {
		if i.entity.Op == v.op || i.entity.Op.Is("fir.address_of") && r.Symbol(i.entity.Op.Text("symbol")) == v.global {
			return i
		}
	}
	return nil
}

func (r *region) hasDataClause(v *variable) bool {
	return r.clauseOf(v) != nil || v.global != nil && r.isResident(v.global)
}

// plan divides the construct into kernels, and decides how their loops run.
func (r *region) plan() {
	r.uses = r.usesIn(r.op)
	if r.construct == openacc.Kernels {
		r.hoistVariables()
		r.expandArraySyntax()
		r.uses = r.usesIn(r.op)
	}
	r.sinkTemporaries(r.op)
	r.findLoops(r.op, false)
	if r.construct != openacc.Kernels || !r.splitKernels() {
		r.addKernel(r.op.Body(), r.op.Body().Ops())
	}
	for _, k := range r.kernels {
		k.plan()
	}
}

// findLoops returns the outermost loops within code that could run in parallel, each with those inside it.
// It finds their dependences, and merges tight nests.
func (r *region) findLoops(code *op, repeated bool) (loops []*loop) {
	for _, region := range code.Regions {
		for _, block := range region.Blocks {
			for _, o := range block.Ops() {
				l := r.loops[o]
				if l == nil || !l.Directive && r.construct != openacc.Kernels {
					loops = append(loops, r.findLoops(o, repeated || l != nil || mayRepeat(o))...)
					continue
				}
				if l.Repeated = repeated; len(o.Operands) == 0 {
					l.flaw = cmp.Or(l.flaw, openacc.EndsEarly)
				}
				l.Dependence = openacc.WhySequential(r.construct, l.Clauses, l.flaw, l.findDependence)
				l.inner = r.findLoops(o, l.Dependence != "")
				if rules := (openacc.Kernel[*variable]{Asked: r.asked}); len(l.inner) == 1 && rules.CanMerge(&l.Loop, &l.inner[0].Loop) {
					l.merge(l.inner[0])
				}
				loops = append(loops, l)
			}
		}
	}
	return loops
}

// write replaces the construct with its kernels, between the calls that begin and end it.
func (r *region) write() {
	c := r.call
	r.callOnDevice(r.op)
	r.sizeGangs()
	for _, k := range r.kernels {
		k.write()
	}
	for _, o := range r.op.Find(loopForm) {
		r.loops[o].writeSequential()
	}
	r.addImplicitData()
	r.fetchScalars()
	c.finish("begin")
	b := fir.Before(r.op)
	b.Move(r.op.Body().Ops()...)
	c.end(b)
	r.op.Remove()
}

// sizeGangs passes on the sizes that the construct or its loops ask for.
func (r *region) sizeGangs() {
	c, own := r.call, r.clausesOf(r.op)
	b := c.b
	for _, count := range own.arguments("num_gangs") {
		c.gangs = b.Arith("muli", cmp.Or(c.gangs, b.Index(1)), b.Convert(fir.Index, count))
	}
	workers, lanes := operand(own.arguments("num_workers")), operand(own.arguments("vector_length"))
	// A loop's own sizes are computed within the construct, so only constants serve.
	constant := func(v *value) *value {
		if v != nil {
			if n, isConstant := fir.ConstantOf(v); isConstant {
				return b.Index(n)
			}
		}
		return nil
	}
	for _, o := range r.op.Find(loopForm) {
		if l := r.loops[o]; len(r.kernels) == 1 && r.construct == openacc.Kernels && l.Directive {
			if l.Gangs {
				c.gangs = cmp.Or(c.gangs, constant(l.clauses.gangCount()))
			}
			if l.Threads {
				workers, lanes = cmp.Or(workers, constant(operand(l.clauses.arguments("worker")))), cmp.Or(lanes, constant(operand(l.clauses.arguments("vector"))))
			}
		}
	}
	if workers != nil || lanes != nil {
		c.threads = b.Arith("muli", b.Convert(fir.Index, cmp.Or(workers, b.Index(1))), b.Convert(fir.Index, cmp.Or(lanes, b.Index(openacc.LanesOfWorker))))
	}
	c.flagIf(slices.ContainsFunc(r.kernels, func(k *kernel) bool { return k.HasGangs(false) }), "many_gangs")
}

func (r *region) implicitAction(v *variable) string {
	if r.uses.writes(v) {
		return "copy"
	}
	return "copyin"
}

// addImplicitData adds what a kernel cannot map by itself.
func (r *region) addImplicitData() {
	isRepeated := len(r.kernels) != 1 || r.kernels[0].inHostLoop
	owners := map[*variable]bool{}
	for n, i := range r.data {
		// For copy(s%p) with nothing that maps s, the construct's copy of s must point to the device's array.
		if p := r.placeOf(i.entity); p.components != "" && fir.TypeOf(i.entity).Mutable && r.mapped[p.variable] && i.clause != "no_create" {
			if owners[p.variable] = true; n < r.outerData {
				r.call.addItem(i, "attach", "implicit")
			}
		}
	}
	for _, v := range r.uses.order {
		switch {
		case !r.mapped[v] || r.hasDataClause(v):
		case r.defaults == "present" && !v.isScalar() && !owners[v] && (v.Rank() > 0 || !fir.IsSimple(v.Element)):
			r.call.addImplicit(v, "present")
		case owners[v] || isRepeated:
			r.call.addImplicit(v, r.implicitAction(v))
		}
	}
}

// fetchScalars has a kernels construct read the device's value of each scalar that it takes from the host and that may be present.
func (r *region) fetchScalars() {
	if r.construct != openacc.Kernels {
		return
	}
	b, substitutes := r.call.b, mlir.Substitution{}
	for _, v := range r.uses.order {
		if v.isScalar() && !v.Within(r.op) && !v.isConstant() && !r.mapped[v] && !r.uses.writes(v) && r.mayBePresent(v) {
			own := b.Spill(b.Load(v.Result()))
			r.call.add(entry{action: "fetch", at: r.op, name: v.name, address: v.Result(), size: b.View(v.Result()).ElementSize, storage: own})
			substitutes.Pair(v.Results, b.Declare(v.Text("uniq_name"), b.Convert(v.Result().Type, own)).Results)
		}
	}
	substitutes.Apply(r.op)
}

// mayBePresent reports whether a scalar can have a copy on the device that differs from the host's.
func (f *function) mayBePresent(v *variable) bool {
	return !v.isLocal() || f.everywhere.any(v, func(a access) bool { return !a.op.Is("fir.load", "fir.store", "hlfir.assign") })
}
