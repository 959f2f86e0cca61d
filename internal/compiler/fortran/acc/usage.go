package acc

import (
	"slices"
	"strings"

	"ferry/internal/compiler/fortran/fir"
	"ferry/internal/compiler/fortran/mlir"
	"ferry/internal/compiler/openacc"
)

// access is one use of a variable's storage.
type access struct {
	place
	op            *op
	reads, writes bool
	certain       bool // It is an assignment, and not only a chance of one.
	descriptor    bool // It is of an allocatable's or a pointer's descriptor, and not of its data.
}

// isOwn reports whether it is of what a scalar or a pointer itself holds.
func (a access) isOwn() bool { return !a.indirect && a.steps == nil || a.variable.isScalar() }

// inquiries use an entity and none of its elements.
var inquiries = slices.Concat(sameStorage, strings.Fields(`hlfir.designate hlfir.declare fir.box_dims fir.box_elesize fir.box_rank
	fir.is_present fir.is_contiguous_box hlfir.get_length hlfir.shape_of `+privateCopy))

// accessesOf returns what an operation itself does to variables. One that is not known may read and write.
func (f *function) accessesOf(o *op) []access {
	found, isKnown := f.accesses[o]
	if isKnown || o.Is(inquiries...) {
		return found
	}
	for i, v := range o.Operands {
		if !fir.IsEntity(v) {
			continue
		}
		a := access{place: f.placeOf(v), op: o, reads: true, descriptor: fir.TypeOf(v).Mutable}
		switch {
		case a.variable == nil:
			continue
		case o.Is("hlfir.assign", "fir.store", "omp.atomic.read") && i == 1:
			a.reads, a.writes, a.certain = false, true, true
		case o.Is("fir.load", "omp.atomic.read", "hlfir.assign") || isReadingIntrinsic(o):
		case o.Is("fir.call"):
			a.writes = f.mayWriteArgument(o, i)
		default:
			a.writes = true
		}
		if a.descriptor && !o.Is("fir.load", "fir.store") { // It may reach the data too.
			data := a
			data.descriptor, data.indirect, data.loose, data.certain = false, true, a.loose || fir.TypeOf(v).Pointer, false
			found = append(found, data)
			a.writes, a.reads = a.writes && !o.Is("hlfir.assign"), true
		}
		found = append(found, a)
	}
	f.accesses[o] = found
	return found
}

// isReadingIntrinsic reports whether o is an operation of HLFIR's that makes a value from its operands.
func isReadingIntrinsic(o *op) bool {
	return strings.HasPrefix(o.Name, "hlfir.") && len(o.Results) == 1 && !fir.IsEntity(o.Result()) && o.Regions == nil
}

func isPureFunction(call *op) bool {
	return len(call.Results) > 0 && strings.Contains(call.Attribute("procedure_attrs"), "pure")
}

func (f *function) mayWriteArgument(call *op, i int) bool {
	callee := f.Symbol(call.Text("callee"))
	if isPureFunction(call) || strings.HasPrefix(call.Text("callee"), "_FortranAioOutput") {
		return false
	}
	if !call.Has("callee") || !fir.IsDefinition(callee) || i >= len(callee.Body().Arguments) {
		return true
	}
	for o := callee.Body().First(); o != nil; o = o.Next() {
		if o.Is("hlfir.declare") && o.Operands[0] == callee.Body().Arguments[i] {
			return !fir.HasAttribute(o, "intent_in") || fir.HasAttribute(o, "intent_inout") || fir.HasAttribute(o, "pointer")
		}
	}
	return true
}

// uses is the accesses within some code.
type uses struct {
	order []*variable // By first use.
	of    map[*variable][]access
}

func (f *function) usesIn(code ...*op) *uses {
	found := &uses{of: map[*variable][]access{}}
	for _, top := range code {
		for o := range top.Walk() {
			for _, a := range f.accessesOf(o) {
				if found.of[a.variable] == nil {
					found.order = append(found.order, a.variable)
				}
				found.of[a.variable] = append(found.of[a.variable], a)
			}
		}
	}
	return found
}

func (u *uses) any(v *variable, test func(access) bool) bool {
	return slices.ContainsFunc(u.of[v], test)
}

// writes reports whether the code may write any part of a variable.
func (u *uses) writes(v *variable) bool { return u.any(v, func(a access) bool { return a.writes }) }

// changes reports whether it may write a scalar, or the descriptor of an allocatable or a pointer.
func (u *uses) changes(v *variable) bool {
	return u.any(v, func(a access) bool { return a.writes && a.isOwn() })
}

// disturbs reports whether the code may write what an access reads.
func (u *uses) disturbs(read access) bool {
	return slices.ContainsFunc(u.order, func(v *variable) bool {
		return u.any(v, func(a access) bool { return a.writes && a.descriptor == read.descriptor && a.mayOverlap(read.place) })
	})
}

// hasEffect reports whether code may do more than compute values.
func (f *function) hasEffect(code *op) bool {
	for o := range code.Walk() {
		isKnown := len(o.Results) > 0 || o.Is("fir.result", "hlfir.yield_element", "fir.if", allocationCheck)
		if !isKnown && !isOpenACC(o) || o.Is(loopForm, "fir.do_loop", "fir.allocmem", "hlfir.copy_in", "llvm.intr.stacksave") || o.Is("fir.call") && !isHarmless(f.Module, o) {
			return true
		}
	}
	return false
}

// isHarmless reports whether a call is of a pure function, or of the library's mathematics.
func isHarmless(m *fir.Module, call *op) bool {
	callee := m.Symbol(call.Text("callee"))
	isIntrinsic := call.Has("callee") && callee != nil && callee.Has("fir.runtime") && !callee.Has("fir.io")
	return isPureFunction(call) || isIntrinsic && len(call.Results) > 0 &&
		!slices.ContainsFunc(call.Operands, func(v *value) bool { return fir.IsEntity(v) && v.Type != fir.Reference("i8") })
}

// flowOf says what code does with the value of a scalar, or with a pointer's association.
func (f *function) flowOf(o *op, v *variable) (flow openacc.Flow) {
	for _, a := range f.accessesOf(o) {
		if a.variable == v && a.isOwn() {
			flow.Reads, flow.Assigns = flow.Reads || a.reads, flow.Assigns || a.certain && a.steps == nil
		}
	}
	inner := openacc.Flow{Assigns: o.Is("fir.if", "scf.execute_region", "omp.atomic.capture")}
	for _, r := range o.Regions {
		branch := f.regionFlow(r, v)
		inner = openacc.Flow{Reads: inner.Reads || branch.Reads, Assigns: inner.Assigns && branch.Assigns}
	}
	return flow.Then(inner)
}

// regionFlow follows the paths on which v has not been assigned.
func (f *function) regionFlow(r *mlir.Region, v *variable) openacc.Flow {
	if r.Blocks == nil {
		return openacc.Flow{}
	}
	all, pending, seen := openacc.Flow{Assigns: true}, []*mlir.Block{r.Blocks[0]}, map[*mlir.Block]bool{}
	for ; len(pending) > 0; pending = pending[1:] {
		var flow openacc.Flow
		last := pending[0].Last()
		for o := pending[0].First(); o != nil && !flow.Assigns; o = o.Next() {
			flow = flow.Then(f.flowOf(o, v))
		}
		if all.Reads = all.Reads || flow.Reads; flow.Assigns || last.Is("fir.unreachable") {
			continue
		}
		if last == nil || last.Successors == nil {
			all.Assigns = false
			continue
		}
		for _, next := range last.Successors {
			if !seen[next] {
				seen[next], pending = true, append(pending, next)
			}
		}
	}
	return all
}

// isDeadAfter reports whether nothing reads the value that a loop leaves in v. That is so if each read is
// within some loop that assigns v first, and none of those loops surrounds this one.
func (f *function) isDeadAfter(loop *op, v *variable) bool {
	if !v.isLocal() && !v.isPointer() {
		return false
	}
	confines := map[*op]bool{}
	return !f.everywhere.any(v, func(a access) bool {
		if !a.reads || !a.isOwn() {
			return false
		}
		around := enclosing(a.op, loopForm, "fir.do_loop")
		for ; around != nil; around = enclosing(around, loopForm, "fir.do_loop") {
			if _, isKnown := confines[around]; !isKnown {
				confines[around] = !f.flowOf(around, v).Reads
			}
			if confines[around] {
				break
			}
		}
		return around == nil || around != loop && loop.Within(around)
	})
}
