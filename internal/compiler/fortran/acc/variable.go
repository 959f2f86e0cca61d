package acc

import (
	"slices"
	"strings"

	"ferry/internal/compiler/fortran/fir"
)

// privateCopy is an operation of this package's own, with the results of the declaration that its operand comes
// from. It stands for the copy that a private clause makes, until it is known who needs one.
const privateCopy = "ferry.private"

type variable struct {
	*op // Its declaration.
	fir.Type
	name   string
	global *op       // The module variable or common block that holds it, or nil.
	target *variable // For an associate name, the variable of its selector.
}

// Within reports whether code declares the variable.
func (v *variable) Within(code *op) bool { return v.Result().Within(code) }

func (v *variable) String() string { return v.name }

func (f *function) variableOf(declare *op) *variable {
	if f.variables[declare] != nil {
		return f.variables[declare]
	}
	v := &variable{op: declare, Type: fir.TypeOf(declare.Result()), name: fir.SourceName(declare.Text("uniq_name"))}
	if f.variables[declare] = v; declare.Is(privateCopy) {
		return v
	}
	v.target = f.placeOf(declare.Operands[0]).variable
	storage := declare.Operands[0]
	for storage.Op.Is("fir.convert", "fir.coordinate_of") {
		storage = storage.Op.Operands[0]
	}
	if storage.Op.Is("fir.address_of") {
		v.global = f.Symbol(storage.Op.Text("symbol"))
	}
	return v
}

// isScalar reports whether the variable is one number or logical that always exists.
func (v *variable) isScalar() bool {
	return v.Rank() == 0 && !v.Boxed && fir.IsSimple(v.Element) && !fir.HasAttribute(v.op, "optional")
}

// isPointer reports whether it is a pointer. Its association is treated as a scalar's value is.
func (v *variable) isPointer() bool { return v.Mutable && v.Pointer }

func (v *variable) isConstant() bool { return v.global != nil && v.global.Has("constant") }

// isLocal reports whether only the function's own statements can reach the variable by name.
func (v *variable) isLocal() bool {
	return (v.Is(privateCopy) || v.Operands[0].Op.Is("fir.alloca")) && !v.hasOtherNames() && !fir.HasAttribute(v.op, "internal_assoc")
}

// hasOtherNames reports whether it is a pointer, a target, an associate name or in an equivalence.
func (v *variable) hasOtherNames() bool {
	return v.Pointer || v.target != nil || fir.HasAttribute(v.op, "target")
}

func (v *variable) selector() *variable {
	for v.target != nil {
		v = v.target
	}
	return v
}

// place is a part of a variable.
type place struct {
	variable   *variable // Nil for a temporary.
	components string
	steps      []*op // The designators that lead to it.
	indirect   bool  // It is what an allocatable or a pointer holds.
	loose      bool  // It was reached through a pointer.
	inexact    bool  // The steps do not say which part it is.
}

// placeOf returns what an entity refers to.
func (f *function) placeOf(entity *value) place {
	switch o := entity.Op; {
	case o.Is("hlfir.declare", privateCopy):
		v := f.variableOf(o)
		if v.target != nil && enclosing(o, computeConstructs...) != nil { // The kernel is given the selector.
			p := f.placeOf(o.Operands[0])
			p.inexact = p.inexact || v.Rank() > 0
			return p
		}
		return place{variable: v}
	case o.Is("hlfir.designate"):
		p := f.placeOf(o.Operands[0])
		if p.steps = append(slices.Clip(p.steps), o); o.Has("component") {
			p.components += "%" + o.Text("component") + " "
		}
		return p
	case o.Is("fir.load") && fir.TypeOf(o.Operands[0]).Mutable:
		p := f.placeOf(o.Operands[0])
		isPointer := fir.TypeOf(entity).Pointer
		p.inexact = p.inexact || isPointer && slices.ContainsFunc(p.steps, func(step *op) bool { return len(step.Segments()[2]) > 0 })
		p.indirect, p.loose = true, p.loose || isPointer
		return p
	case o.Is(sameStorage...):
		p := f.placeOf(o.Operands[0])
		p.inexact = p.inexact || fir.TypeOf(entity).Rank() > 0 || fir.TypeOf(o.Operands[0]).Rank() > 0
		return p
	}
	return place{}
}

// sameStorage lists the operations that give another entity for the storage of their first operand.
var sameStorage = strings.Fields(`fir.convert fir.embox fir.rebox fir.box_addr fir.emboxchar fir.unboxchar fir.coordinate_of
	fir.volatile_cast hlfir.parent_comp`)

// mayOverlap reports whether two places can have a byte in common.
func (p place) mayOverlap(other place) bool {
	if p.variable == other.variable && (strings.HasPrefix(p.components, other.components) || strings.HasPrefix(other.components, p.components)) {
		return true
	}
	a, b := p.variable.selector(), other.variable.selector()
	canBeReached := func(p place, v *variable) bool { return p.loose || v.hasOtherNames() }
	return a == b && p.variable != other.variable || canBeReached(p, a) && canBeReached(other, b) &&
		(p.loose || other.loose || a.Pointer || b.Pointer || a != b && (a.Has("dummy_arg_no") || b.Has("dummy_arg_no")))
}
