package acc

import (
	"maps"
	"slices"

	"ferry/internal/compiler/fortran/fir"
	"ferry/internal/compiler/fortran/mlir"
)

// mostArguments is how many addresses and numbers a kernel can be given.
const mostArguments = 1000

// arguments is what a kernel takes from the host.
type arguments struct {
	*launch
	host  *fir.Builder
	maps  []*value
	given map[*value]*value // For a number of the host's, or a variable, the block's argument.
	views map[*variable]*fir.View
}

// capture gives the target region all that it uses from outside.
func (w *launch) capture() {
	a := &arguments{launch: w, host: fir.Before(w.target), given: map[*value]*value{}, views: map[*variable]*fir.View{}}
	groups := make([][]*value, targetGroups)
	groups[targetDevice] = fir.List(w.call.answer(a.host, deviceAt))
	if w.nest != nil {
		a.argument(w.nest.Operands[1]) // All passes must agree on the arguments.
		if w.options.Device == "" {
			a.sizeLaunch(groups)
		}
		// Each part makes its own descriptors, which then stay in registers.
		a.importInto(w.nest)
	}
	a.importInto(w.target)
	if groups[targetMaps] = a.maps; len(a.maps) > mostArguments {
		w.fail(w.target, "this kernel needs %d addresses and bounds, and at most %d can be passed; divide the loop", len(a.maps), mostArguments)
	}
	w.target.SetSegments(groups...)
}

// sizeLaunch lets the host's code see the number of parts, and any sizes that the user asked for.
func (a *arguments) sizeLaunch(groups [][]*value) {
	block := a.target.Body()
	evaluated := func(v *value) *value {
		argument := &value{Type: v.Type, Block: block}
		block.Arguments = slices.Insert(block.Arguments, len(groups[targetHostEval]), argument)
		groups[targetHostEval] = append(groups[targetHostEval], v)
		return argument
	}
	for i, bound := range a.nest.Operands {
		a.nest.Operands[i] = evaluated(bound)
	}
	if teams := enclosing(a.nest, "omp.teams"); a.call.gangs != nil {
		segments := teams.Segments()
		segments[teamsAskedAt] = fir.List(evaluated(a.call.answer(a.host, gangsAt)))
		teams.SetSegments(segments...)
	}
	if a.call.threads != nil {
		groups[targetThreadLimit] = fir.List(a.call.answer(a.host, threadsAt))
	}
}

// importInto has the start of an operation's block make the values of the host's that it uses.
func (a *arguments) importInto(code *op) {
	s := &scope{arguments: a, b: fir.AtStart(code.Body()), made: mlir.Substitution{}}
	s.b.Location = a.target.Location
	for _, v := range code.Free() {
		if !v.Within(a.target) {
			s.carry(v)
		}
	}
	s.made.Apply(code.Body().Ops()...)
}

// scope is a place in a kernel, and the host's values that have been made there.
type scope struct {
	*arguments
	b    *fir.Builder
	made mlir.Substitution
}

// madeAgain lists the operations that cost less to repeat than to pass.
var madeAgain = []string{
	"arith.constant", "fir.shape", "fir.shape_shift", "fir.shift", "fir.slice", "fir.field_index", "fir.undefined", "fir.zero_bits",
	"fir.absent", "fir.dummy_scope", "fir.assumed_size_extent",
}

// carry returns the kernel's own form of a value of the host's.
func (s *scope) carry(v *value) *value {
	_, isConstant := fir.ConstantOf(v)
	switch o := v.Op; {
	case s.made[v] != nil:
	case o.Is("hlfir.declare"):
		maps.Copy(s.made, s.carryVariable(s.variableOf(o)))
	case isConstant || o.Is(madeAgain...) || o.Is("fir.address_of") && s.Symbol(o.Text("symbol")).Has("constant"):
		for _, operand := range o.Operands {
			s.carry(operand)
		}
		s.b.Move(s.made.Clone(o))
	case fir.IsComplex(v.Type):
		s.made[v] = s.b.Complex(v.Type, s.carry(s.host.Part(v, 0)), s.carry(s.host.Part(v, 1)))
	case fir.IsSimple(v.Type):
		s.made[v] = s.b.Convert(v.Type, s.b.Load(s.argument(v)))
	default:
		s.fail(s.target, "this construct uses a dummy procedure, or something else of the host's that cannot be given to a device")
		s.made[v] = v
	}
	return s.made[v]
}

func (s *scope) carryVariable(v *variable) mlir.Substitution {
	b, storage, clause := s.b, v.Operands[0], s.clauseOf(v)
	isOnDevice := clause != nil && clause.clause == "deviceptr"
	switch {
	case v.isConstant() && storage.Op.Is("fir.address_of"):
		return b.Redeclare(v.op, s.carry(storage), s.carry)
	case v.AssumedRank:
		s.fail(s.target, "'%s' has assumed rank, which a compute construct cannot use", v)
		return mlir.Substitution{}.Pair(v.Results, v.Results)
	case v.isScalar() && !isOnDevice && (!s.IsShared(v) || !s.hasDataClause(v) && !s.region.uses.writes(v) && !s.isReduced(v)):
		own := b.Spill(s.carry(s.host.Load(v.Result())))
		return b.Redeclare(v.op, b.Convert(storage.Type, own), s.carry)
	}
	s.checkUse(v)
	if s.views[v] == nil {
		s.views[v] = s.host.View(v.Result())
	}
	view := s.views[v]
	if isOnDevice || slices.Contains(s.privates, v) && !v.isPointer() {
		return view.Relocate(b, b.Convert(fir.Bytes, s.carry(s.host.Convert(fir.Long, view.Base))), s.carry)
	}
	if s.given[v.Result()] == nil {
		s.given[v.Result()] = s.mapVariable(v, view, clause)
	}
	return view.Relocate(b, s.given[v.Result()], s.carry)
}

func (k *kernel) isReduced(v *variable) bool {
	return slices.ContainsFunc(k.Reductions, func(r reduction) bool { return r.Variable == v })
}

// checkUse rejects what would act on the kernel's own descriptor, where the program means the host's.
func (a *arguments) checkUse(v *variable) {
	for _, use := range a.uses.of[v] {
		allocates := use.op.Is("fir.store") || use.op.Is("fir.call") && a.Symbol(use.op.Text("callee")).Has("fir.runtime")
		if v.Mutable && !v.Pointer && use.writes && use.descriptor && use.isOwn() && allocates {
			a.fail(use.op, "'%s' cannot be allocated or deallocated in a compute construct unless it is private", v)
		}
		if v.Class && use.op.Is("fir.dispatch", "fir.select_type") {
			a.fail(use.op, "the dynamic type of '%s' is not known on a device; use 'select type' around the construct", v)
		}
	}
}

// mapVariable has OpenMP find a variable. The runtime has already mapped all that data clauses name, so this moves
// only what is implicit.
func (a *arguments) mapVariable(v *variable, view *fir.View, clause *item) *value {
	b, flags := a.host, "to|implicit"
	offset, size := view.Span(b)
	if clause != nil && (clause.bounds != nil && clause.entity.Op == v.op || clause.clause == "no_create") {
		offset, size, flags = sectionOffset(b, view, clause), b.Index(0), "implicit"
	} else if a.region.uses.writes(v) || a.isReduced(v) {
		flags = "to|from|implicit"
	}
	a.mapped[v] = true
	return a.addMap(v.name, view.Base, "i8", flags, "ByRef", b.ByteRange(offset, size))
}

// argument passes a number by value.
func (a *arguments) argument(v *value) *value {
	if a.given[v] != nil {
		return a.given[v]
	}
	passed, flags, capture := v, "implicit", "ByCopy"
	if !fir.IsLogical(v.Type) && fir.Width(v.Type) > 64 {
		flags, capture = "to|implicit", "ByRef"
	} else if !fir.IsReal(v.Type) {
		passed = a.host.Convert(fir.Long, v)
	}
	a.given[v] = a.addMap("", a.host.Spill(passed), passed.Type, flags, capture, nil)
	return a.given[v]
}

func (a *arguments) addMap(name string, address *value, t, flags, capture string, bounds *value) *value {
	a.maps = append(a.maps, a.host.Map(name, address, t, flags, capture, bounds))
	return a.target.Body().AddArgument(address.Type)
}
