package acc

import (
	"slices"

	"ferry/internal/compiler/fortran/fir"
	"ferry/internal/compiler/fortran/mlir"
)

// passHostVariables has each call of an internal procedure build its own list of the host procedure's variables.
// Flang builds one list for all of them, which holds the host's addresses.
func (r *region) passHostVariables() {
	for _, call := range r.op.Find("fir.call") {
		callee := r.Symbol(call.Text("callee"))
		if !call.Has("callee") || !takesHostVariables(callee) {
			continue
		}
		list, b := call.Operands[len(call.Operands)-1], fir.Before(call)
		if !list.Op.Is("fir.alloca") {
			r.fail(call, "a construct in an internal procedure cannot call '%s', which is another; move that one to a module", fir.SourceName(call.Text("callee")))
			continue
		}
		own := b.Spill(b.Value("fir.zero_bits", fir.Contents(list.Type)))
		used := r.hostVariablesOf(callee, map[*op]bool{})
		for _, store := range list.Op.Block.Ops() {
			if !store.Is("fir.store") || !store.Operands[1].Op.Is("fir.coordinate_of") || store.Operands[1].Op.Operands[0] != list {
				continue
			}
			if v := r.placeOf(store.Operands[0]).variable; v == nil || used[v.Attribute("uniq_name")] {
				copyWithin(b, store, mlir.Substitution{list: own})
			}
		}
		call.Operands[len(call.Operands)-1] = own
	}
}

func takesHostVariables(function *op) bool {
	arguments := mlir.Split(mlir.Inside(function.Attribute("arg_attrs")))
	return arguments != nil && slices.Contains(mlir.Split(mlir.Inside(arguments[len(arguments)-1])), "fir.host_assoc")
}

// hostVariablesOf returns the unique names of the variables that an internal procedure uses, or those that it calls.
func (u *unit) hostVariablesOf(function *op, seen map[*op]bool) map[string]bool {
	used := map[string]bool{}
	seen[function] = true
	for o := range function.Walk() {
		for _, v := range o.Operands {
			if v.Op.Is("hlfir.declare") {
				used[v.Op.Attribute("uniq_name")] = true
			}
		}
		if callee := u.Symbol(o.Text("callee")); o.Has("callee") && !seen[callee] && takesHostVariables(callee) {
			for name := range u.hostVariablesOf(callee, seen) {
				used[name] = true
			}
		}
	}
	return used
}

// copyWithin repeats an operation at b, with all that leads to it from the variables.
func copyWithin(b *fir.Builder, o *op, copies mlir.Substitution) {
	for _, v := range slices.Concat(o.Operands, o.Free()) {
		if copies[v] == nil && v.Op != nil && !v.Op.Is("hlfir.declare") && !fir.IsSimple(v.Type) {
			copyWithin(b, v.Op, copies)
		}
	}
	b.Move(copies.Clone(o))
}
