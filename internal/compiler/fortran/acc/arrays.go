package acc

import (
	"slices"

	"ferry/internal/compiler/fortran/fir"
	"ferry/internal/compiler/fortran/mlir"
)

// This file turns the array syntax of a kernels construct into loops, which can then run in parallel. A statement
// whose loop would depend on the order of its iterations is left to flang, and one thread runs it.

// folds are the intrinsics that reduce an array, with the operator of each.
var folds = map[string]fir.Operator{
	"hlfir.sum": "+", "hlfir.product": "*", "hlfir.maxval": "max", "hlfir.minval": "min", "hlfir.dot_product": "+",
	"hlfir.count": "+", "hlfir.any": ".or.", "hlfir.all": ".and.",
}

func (r *region) expandArraySyntax() {
	for _, o := range slices.Collect(r.op.Walk()) {
		if enclosing(o, "hlfir.elemental", "hlfir.forall", "hlfir.where", "hlfir.region_assign") != nil {
			continue
		}
		if o.Is("hlfir.assign") {
			r.expandAssignment(o)
		} else if folds[o.Name] != "" {
			r.expandFold(o)
		}
	}
	r.removeUnusedExpressions()
}

// keepAllocations has an assignment use the array as it is allocated. The device cannot change the host's allocation.
func (r *region) keepAllocations() {
	for _, o := range r.op.Find("hlfir.assign") {
		from, to := o.Operands[0], o.Operands[1]
		p := r.placeOf(to)
		if !o.Has("realloc") || p.variable == nil || p.variable.Within(r.op) || slices.Contains(r.privates, p.variable) {
			continue
		}
		b := fir.Before(o)
		delete(o.Properties, "realloc")
		delete(o.Properties, "keep_lhs_length_if_realloc")
		o.Operands[1] = b.Load(to)
		fits := b.Compare(b.Convert(fir.Index, b.View(o.Operands[1]).Base), fir.Unequal, b.Index(0))
		for n, extent := range extentsOf(b, from) {
			fits = b.Arith("andi", fits, b.Compare(extent, fir.Equal, b.Dimension(o.Operands[1], n)[1]))
		}
		b.Op(allocationCheck, fits).Set("name", mlir.Quote(p.variable.name))
	}
}

// allocationCheck is an operation of this package's own. It has no effect that keeps a loop from being parallel.
const allocationCheck = "ferry.check"

func (r *region) writeAllocationChecks() {
	for _, o := range r.op.Find(allocationCheck) {
		r.Require(fir.Before(o), o.Operands[0], "this assignment would allocate '"+o.Text("name")+"' again, which a compute construct cannot do; allocate it before")
		o.Remove()
	}
}

// extentsOf returns those of an array or an expression.
func extentsOf(b *fir.Builder, array *value) (extents []*value) {
	t := fir.TypeOf(array)
	var shape *op
	if array.Op.Is("hlfir.elemental") {
		shape = array.Op.Operands[0].Op
	} else if fir.IsSection(array) {
		shape = array.Op.Segments()[4][0].Op
	}
	for n, extent := range t.Extents {
		switch {
		case extent != fir.Unknown:
			extents = append(extents, b.Index(extent))
		case shape.Is("fir.shape"):
			extents = append(extents, b.Convert(fir.Index, shape.Operands[n]))
		case t.Expression:
			whole := b.Value("hlfir.shape_of", b.Shape(slices.Repeat([]*value{b.Index(0)}, t.Rank())).Type, array)
			extents = append(extents, b.Value("hlfir.get_extent", fir.Index, whole).Op.Set("dim", b.Index(n).Op.Attribute("value")).Result())
		default:
			extents = append(extents, b.Dimension(array, n)[1])
		}
	}
	return extents
}

// hasElements reports whether each element of a value can be had alone.
func (f *function) hasElements(v *value) bool {
	t := fir.TypeOf(v)
	if !v.Op.Is("hlfir.elemental") {
		return !t.Expression && !t.Mutable && !t.AssumedRank && fir.IsSimple(t.Element) && (!fir.IsEntity(v) || f.placeOf(v).variable != nil)
	}
	return fir.IsSimple(t.Element) && v.Op.Has("unordered") && !slices.ContainsFunc(v.Op.Free(), func(used *value) bool {
		return fir.TypeOf(used).Expression && (!f.hasElements(used) || slices.ContainsFunc(slices.Collect(v.Op.Walk()), func(o *op) bool {
			return !o.Is("hlfir.apply") && slices.Contains(o.Operands, used)
		}))
	})
}

// elementOf returns the value of an element, by indices that count from 1. A scalar is its own element.
func elementOf(b *fir.Builder, v *value, indices []*value) *value {
	switch {
	case !v.Op.Is("hlfir.elemental") && fir.TypeOf(v).Rank() == 0:
		return v
	case !v.Op.Is("hlfir.elemental"):
		return b.Load(b.Element(v, indices))
	}
	clone := mlir.Substitution{}.Clone(v.Op)
	b.Move(clone)
	substitutes := mlir.Substitution{}.Pair(clone.Body().Arguments, indices)
	substitutes.Apply(clone)
	for _, apply := range clone.Find("hlfir.apply") {
		if source := apply.Operands[0]; !source.Within(clone) {
			substitutes[apply.Result()] = elementOf(fir.Before(apply), source, apply.Segments()[1])
			substitutes.Apply(clone)
			apply.Remove()
		}
	}
	ops := clone.Body().Ops()
	b.Move(ops[:len(ops)-1]...)
	clone.Remove()
	return b.Convert(fir.TypeOf(v).Element, ops[len(ops)-1].Operands[0])
}

// loopOver adds a loop over an array's elements in the order of storage, and returns their indices too.
func (r *region) loopOver(b *fir.Builder, array *value) (*loop, *fir.Builder, []*value) {
	var dimensions []dimension
	for _, extent := range slices.Backward(extentsOf(b, array)) {
		dimensions = append(dimensions, dimension{b.Index(1), b.Index(1), extent})
	}
	l := r.newLoop(b, dimensions, slices.Repeat([]string{fir.Index}, len(dimensions)))
	l.region = r
	indices := slices.Clone(l.op.Body().Arguments)
	slices.Reverse(indices)
	return l, fir.AtStart(l.op.Body()), indices
}

func (r *region) expandAssignment(o *op) {
	from, to := o.Operands[0], o.Operands[1]
	t := fir.TypeOf(to)
	if t.Rank() == 0 || !r.hasElements(to) || !r.hasElements(from) || fir.IsEntity(from) && fir.TypeOf(from).Rank() == 0 {
		return
	}
	l, b, indices := r.loopOver(fir.Before(o), to)
	b.Op("hlfir.assign", b.Convert(t.Element, elementOf(b, from, indices)), b.Element(to, indices))
	if why := l.findDependence(); why != "" {
		r.remark(o, "array assignment runs sequentially; "+why)
		o = l.op
	}
	o.Remove()
}

// expandFold has a loop reduce an array into a variable of the host's, which only the outermost statements can do.
func (r *region) expandFold(o *op) {
	t, arrays := o.Result().Type, 1
	if o.Is("hlfir.dot_product") {
		arrays = 2
	}
	isExtreme := o.Is("hlfir.maxval", "hlfir.minval")
	if len(o.Operands) != arrays || !fir.IsSimple(t) || arrays == 2 && !fir.IsReal(t) && !fir.IsInteger(t) ||
		slices.ContainsFunc(o.Operands, func(v *value) bool { return !r.hasElements(v) }) || r.call.isAsync || !r.isOutermost(o) {
		return
	}
	host, operator := r.call.b, folds[o.Name]
	total := r.variableOf(host.Declare("_QFE"+o.Name[len("hlfir."):], host.Alloca(t)))
	start := fir.Before(o)
	if o.Parent() == r.op {
		start = host
	}
	start.Store(operator.Identity(start, t, isExtreme), total.Result()) // That of an empty array is finite.
	l, b, indices := r.loopOver(fir.Before(o), o.Operands[0])
	term := elementOf(b, o.Operands[0], indices)
	if o.Is("hlfir.count") {
		term = b.Select(b.Convert(fir.Bool, term), b.Constant(t, 1), b.Constant(t, 0))
	}
	if term = b.Convert(t, term); arrays == 2 {
		term = fir.Operator("*").Combine(b, term, b.Convert(t, elementOf(b, o.Operands[1], indices)))
	}
	b.Op("hlfir.assign", operator.Combine(b, b.Load(total.Result()), term), total.Result())
	l.Asked = []reduction{{Operator: string(operator), Variable: total, Item: total.name}}
	for _, user := range slices.Collect(r.op.Walk()) {
		if slices.Contains(user.Operands, o.Result()) {
			mlir.Substitution{o.Result(): fir.Before(user).Load(total.Result())}.Apply(user)
		}
	}
	o.Remove()
}

// isOutermost reports whether no loop around o could be parallel.
func (r *region) isOutermost(o *op) bool {
	for around := o.Parent(); around != r.op; around = around.Parent() {
		if l := r.loops[around]; l == nil || !l.Seq && (l.Independent || l.findDependence() == "") {
			return false
		}
	}
	return true
}

// removeUnusedExpressions removes those that only wait to be destroyed.
func (r *region) removeUnusedExpressions() {
	for removed := true; removed; {
		removed = false
		removeUnused(r.function, r.op)
		isUsed := map[*value]bool{}
		for o := range r.op.Walk() {
			for _, v := range o.Operands {
				isUsed[v] = isUsed[v] || !o.Is("hlfir.destroy")
			}
		}
		for _, o := range r.op.Find("hlfir.destroy") {
			if expression := o.Operands[0]; !isUsed[expression] && expression.Op.Is("hlfir.elemental") {
				o.Remove()
				expression.Op.Remove()
				removed = true
			}
		}
	}
}
