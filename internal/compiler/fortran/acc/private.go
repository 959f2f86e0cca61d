package acc

import (
	"slices"

	"ferry/internal/compiler/fortran/fir"
	"ferry/internal/compiler/fortran/mlir"
)

// mostOnStack is the most elements of a private array that go on a thread's stack.
const mostOnStack = 2048

func (v *variable) fitsOnStack() bool {
	return v.isPointer() || !fir.TypeOf(v.declaration().Operands[0]).Boxed && v.Count() != fir.Unknown && v.Count() <= mostOnStack && !v.HasLength()
}

// declaration returns that of the variable, or of the one that it is a private copy of.
func (v *variable) declaration() *op {
	o := v.op
	for o.Is(privateCopy) {
		o = o.Operands[0].Op
	}
	return o
}

// privatize gives the code in an operation's block its own copy of a variable, which may be nil after an error.
func (f *function) privatize(code *op, v *variable, keepsValue bool) {
	switch {
	case v == nil:
	case v.fitsOnStack() && (!keepsValue || v.isScalar() || v.isPointer()):
		f.copyScalar(code, v, keepsValue)
	default:
		f.privatizeData(code, v, keepsValue)
	}
}

// privatizeData gives it a copy in other memory than the stack. That of a pointer is a copy of its target.
func (f *function) privatizeData(code *op, v *variable, keepsValue bool) {
	switch {
	case v.AssumedRank || v.Class || slices.ContainsFunc(slice(v.declaration().Operands, v.declaration().Block), func(o *op) bool { return o.Is("fir.assumed_size_extent") }):
		f.fail(code, "'%s' cannot be private, as it is polymorphic or its size is assumed", v)
	default:
		placeholder := &op{Name: privateCopy, Location: code.Location}
		for _, original := range v.Results {
			placeholder.Results = append(placeholder.Results, &value{Type: original.Type, Op: placeholder})
		}
		if placeholder.Set("uniq_name", v.Attribute("uniq_name")); keepsValue {
			placeholder.Set("keeps_value", "")
		}
		mlir.Substitution{}.Pair(v.Results, placeholder.Results).Apply(code.Body().Ops()...)
		placeholder.Operands = []*value{v.Result()}
		fir.AtStart(code.Body()).Move(placeholder)
	}
}

// copyScalar gives code a copy on the stack, and returns its address.
func (f *function) copyScalar(code *op, v *variable, keepsValue bool) *value {
	ops, b, declare := code.Body().Ops(), fir.AtStart(code.Body()), v.declaration()
	own := b.Alloca(fir.Contents(declare.Operands[0].Type))
	if keepsValue {
		b.Store(b.Load(v.Result()), own)
	} else if !v.isPointer() && !fir.IsSimple(v.Element) { // Its allocatable components must start unallocated.
		b.Store(b.Value("fir.zero_bits", fir.Contents(own.Type)), own)
	}
	copies := b.Redeclare(declare, b.Convert(declare.Operands[0].Type, own), fir.Same)
	mlir.Substitution{}.Pair(v.Results, copies[declare.Result()].Op.Results).Apply(ops...)
	return own
}

// fill replaces a placeholder with a variable whose elements are in memory that starts at an address.
func fill(placeholder *op, view *fir.View, memory func(b *fir.Builder) *value, offset *value) {
	b := fir.Before(placeholder)
	base := b.Offset(memory(b), b.Arith("subi", b.Index(0), offset))
	copies := view.Relocate(b, base, fir.Same)
	mlir.Substitution{}.Pair(placeholder.Results, copies[view.Entity].Op.Results).Apply(placeholder.Parent())
	placeholder.Remove()
}

// provideFromHeap allocates the private arrays of a loop that one thread runs.
func (f *function) provideFromHeap(loop *op) {
	for _, o := range loop.Body().Ops() {
		if !o.Is(privateCopy) {
			continue
		}
		b := fir.Before(loop)
		view := b.View(o.Operands[0])
		offset, size := view.Span(b)
		memory := b.Value("fir.allocmem", "!fir.heap<!fir.array<?xi8>>").Op.Set("in_type", "!fir.array<?xi8>").SetSegments(nil, fir.List(size)).Result()
		fir.After(loop).Op("fir.freemem", memory)
		fill(o, view, func(*fir.Builder) *value { return memory }, offset)
	}
}

// slot says which of the copies that the runtime provides is that of the code's gang or thread.
type slot struct {
	number    *value
	perThread bool
}

// needsMemory reports whether the parts need copies that the runtime provides.
func (w *launch) needsMemory() bool {
	return w.op.Find(privateCopy) != nil || len(scalarsOf(w.Reductions)) < len(w.Reductions) || slices.ContainsFunc(w.privates, func(v *variable) bool {
		return !v.isScalar() && w.uses.writes(v) && (!v.fitsOnStack() || slices.Contains(w.copied, v) && !v.isPointer())
	})
}

// provideFromRuntime asks the runtime for the memory of the private variables that are not on the stack.
func (w *launch) provideFromRuntime() {
	c := w.call
	for _, o := range slices.Backward(w.op.Find(privateCopy)) {
		v := w.variableOf(o)
		original := w.variableOf(v.declaration())
		if original.Within(w.region.op) || original.Within(w.op) || o.Has("keeps_value") && o.Parent() != w.op {
			w.fail(o, "'%s' cannot be private here, as its size or value is not known before the construct starts", v)
			continue
		}
		own := w.slots[enclosing(o, kernelForm)]
		if o.Has("keeps_value") && !w.uses.writes(original) {
			own = slot{} // One copy serves all.
		}
		view := c.b.View(original.Result())
		offset, size := view.Span(c.b)
		e := entry{action: "private", at: o, name: v.name, address: c.b.Offset(view.Base, offset), ranges: [][]*value{{nil, size}}}
		if o.Has("keeps_value") {
			e.action = "firstprivate"
		}
		if own.perThread {
			e.flags = []string{"per_thread"}
		}
		b := fir.Before(w.target)
		copies := b.Load(c.items.member(b, fir.Long, c.add(e)+storageAt))
		fill(o, view, func(b *fir.Builder) *value {
			if own.number == nil {
				return b.Convert(fir.Bytes, copies)
			}
			return b.Offset(copies, b.Arith("muli", own.number, size))
		}, offset)
	}
	for _, o := range w.op.Find(kernelForm)[1:] {
		fir.Before(o).Move(o.Body().Ops()...)
		o.Remove()
	}
}

// reduceOnce has code accumulate into a copy, which it then combines with the variable. Gangs and threads do
// that at the same time for an array, so its elements are combined atomically.
func (w *launch) reduceOnce(code *op, r reduction) {
	v, operator := r.Variable, fir.Operator(r.Operator)
	if v.isScalar() {
		own := w.copyScalar(code, v, false)
		start, end := fir.After(own.Op), fir.AtEnd(code.Body())
		start.Store(operator.Identity(start, v.Element, w.options.FiniteMath), own)
		end.Store(operator.Combine(end, end.Load(v.Result()), end.Load(own)), v.Result())
		return
	}
	first, privatize := code.Body().First(), w.privatize
	if v.isPointer() {
		privatize = w.privatizeData
	}
	if privatize(code, v, false); code.Body().First() == first {
		return
	}
	own := first.Previous().Result()
	eachElement(fir.Before(first), own, func(b *fir.Builder, indices []*value) {
		b.Store(operator.Identity(b, v.Element, w.options.FiniteMath), b.Element(own, indices))
	})
	eachElement(fir.AtEnd(code.Body()), own, func(b *fir.Builder, indices []*value) {
		mine := b.Load(b.Element(own, indices))
		// Only a section may be on the device, and the rest of the copy has not changed.
		b.If(b.Differs(mine, operator.Identity(b, v.Element, w.options.FiniteMath)), func(b *fir.Builder) {
			update, old := fir.Inside(b.Op("omp.atomic.update", b.Element(v.Result(), indices)), v.Element)
			update.Op("omp.yield", operator.Combine(update, old[0], mine))
		})
	})
}

func eachElement(b *fir.Builder, array *value, visit func(*fir.Builder, []*value)) {
	extents := b.View(array).Extents
	var nest func(b *fir.Builder, indices []*value)
	nest = func(b *fir.Builder, indices []*value) {
		if len(indices) == len(extents) {
			visit(b, indices)
			return
		}
		one := b.Index(1)
		b.For(one, b.Arith("addi", extents[len(extents)-1-len(indices)], one), one, func(b *fir.Builder, i *value) {
			nest(b, slices.Concat(fir.List(i), indices))
		})
	}
	nest(b, nil)
}
