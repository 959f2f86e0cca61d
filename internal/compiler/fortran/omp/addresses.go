package omp

import (
	"slices"

	"ferry/internal/compiler/fortran/fir"
	"ferry/internal/compiler/fortran/mlir"
)

// Where the maps and the items of use_device_addr are among the operands of omp.target_data.
const dataMaps, dataAddresses = 2, 3

// keepDescriptorsOnHost mends use_device_addr of a variable with a descriptor. Flang hands the host's code the
// device's descriptor. Here the construct finds only the data, and the host makes a descriptor that points to it.
func keepDescriptorsOnHost(construct *mlir.Op) {
	groups, body := construct.Segments(), construct.Body()
	if len(body.Arguments) == 0 {
		return
	}
	items, arguments := slices.Clone(groups[dataAddresses]), slices.Clone(body.Arguments)
	outside, inside, substitutes := fir.Before(construct), fir.AtStart(body), mlir.Substitution{}
	var dropped []*mlir.Value
	for i, item := range items {
		descriptor, members := item.Op.Operands[0], item.Op.Segments()[mapMembers]
		if !fir.TypeOf(descriptor).Mutable || len(members) != 1 || fir.TypeOf(descriptor).AssumedRank {
			continue
		}
		view := outside.View(entityOf(descriptor))
		offset := outside.Index(0)
		for n, bounds := range members[0].Op.Segments()[mapBounds] {
			offset = outside.Arith("addi", offset, outside.Arith("muli", outside.Convert(fir.Index, bounds.Op.Operands[0]), view.Strides[n]))
		}
		first := outside.Offset(view.Base, offset)
		groups[dataAddresses][i] = outside.Map(item.Op.Text("name"), first, "i8", "return_param", "ByRef", nil)
		found := &mlir.Value{Type: first.Type, Block: body}
		body.Arguments[i] = found
		base := inside.Offset(found, inside.Arith("subi", inside.Index(0), offset))
		substitutes[arguments[i]] = inside.Convert(arguments[i].Type, view.Relocate(inside, base, fir.Same)[view.Entity])
		dropped = append(dropped, members[0])
		groups[dataMaps] = slices.DeleteFunc(groups[dataMaps], func(other *mlir.Value) bool {
			return other.Op.Operands[0] == descriptor && descriptor.Op.Is("fir.alloca") && other.Op.Segments()[mapMembers] == nil
		})
	}
	for i, item := range slices.Backward(items) {
		if slices.Contains(dropped, item) {
			groups[dataAddresses], body.Arguments = slices.Delete(groups[dataAddresses], i, i+1), slices.Delete(body.Arguments, i, i+1)
		}
	}
	substitutes.Apply(construct.SetSegments(groups...))
}

// entityOf returns the variable whose descriptor is at an address. Flang copies that of a dummy argument to a local.
func entityOf(descriptor *mlir.Value) *mlir.Value {
	if descriptor.Op.Is("fir.alloca") {
		for op := range descriptor.Op.Parent().Walk() {
			if op.Is("fir.store") && op.Operands[1] == descriptor {
				return op.Operands[0]
			}
		}
	}
	return descriptor
}
