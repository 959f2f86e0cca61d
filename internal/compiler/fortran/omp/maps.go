package omp

import (
	"cmp"
	"slices"
	"strings"

	"ferry/internal/compiler/fortran/fir"
	"ferry/internal/compiler/fortran/mlir"
)

// Where a map's address of a pointer, its members and its bounds are among its operands.
const mapPointer, mapMembers, mapBounds = 1, 2, 3

// nameItem gives an item the name that reports use. Flang leaves the data of an allocatable without one.
func nameItem(item *mlir.Op, name string) {
	if name == "" {
		return
	}
	fir.NameItem(item, fir.SourceName(name))
	members, components := item.Segments()[mapMembers], map[*mlir.Value]string{}
	for _, member := range members { // A component's data has the same address operand as its descriptor.
		if own := member.Op.Text("name"); own != "" {
			components[member.Op.Operands[0]] = own
		}
	}
	for _, member := range members {
		if member.Op.Text("name") == "" {
			nameItem(member.Op, cmp.Or(components[member.Op.Operands[0]], name))
		}
	}
}

// readThroughDescriptor mends how a data construct finds an assumed-shape array. Flang reads the address as if
// it were no part of the descriptor, so the optimizer takes it to be undefined.
func readThroughDescriptor(load *mlir.Op) {
	if field := load.Operands[0].Op; field.Is("fir.box_offset") && strings.HasPrefix(field.Attribute("field"), "0") {
		b := fir.Before(load)
		load.Name, load.Operands = "fir.convert", fir.List(b.Address(b.Load(field.Operands[0])))
	}
}

// hideResidentArray keeps flang from seeing that a section is of a "declare target" array. It would start the
// section at the array's first element.
func hideResidentArray(m *fir.Module, item *mlir.Op) {
	storage := item.Operands[0]
	for storage.Op.Is("hlfir.declare", "fir.box_addr", "fir.convert") {
		storage = storage.Op.Operands[0]
	}
	if !storage.Op.Is("fir.address_of") || len(item.Segments()[mapPointer]) > 0 {
		return
	}
	declared := m.Symbol(storage.Op.Text("symbol")).Attribute("omp.declare_target")
	if declared != "" && !strings.Contains(declared, "(link)") && slices.ContainsFunc(item.Segments()[mapBounds], func(bounds *mlir.Value) bool {
		first, isConstant := fir.ConstantOf(bounds.Op.Operands[0])
		return !isConstant || first != 0
	}) {
		b := fir.Before(item)
		item.Operands[0] = b.Convert(item.Operands[0].Type, b.Load(b.Spill(b.Convert(fir.Long, item.Operands[0]))))
	}
}

// mapComponentsInPlace mends the map of an array component whose lower bounds are not 1. Flang makes a
// descriptor for it on the stack, and takes that for a part of the structure.
func mapComponentsInPlace(parent *mlir.Op) {
	groups, paths := parent.Segments(), mlir.Split(mlir.Inside(parent.Attribute("members_index")))
	for i := len(groups[mapMembers]) - 1; i >= 0 && parent.Attribute("partial_map") == "true"; i-- {
		data := groups[mapMembers][i].Op
		temporary := data.Operands[0]
		whole := slices.IndexFunc(groups[mapMembers], func(other *mlir.Value) bool { return other.Op != data && other.Op.Operands[0] == temporary })
		if !temporary.Op.Is("fir.alloca") || len(data.Segments()[mapPointer]) == 0 || whole < 0 {
			continue
		}
		component := groups[mapMembers][whole].Op
		b := fir.Before(component)
		address := b.Convert(fir.Reference(data.Attribute("var_type")), b.Address(b.Load(temporary)))
		component.SetSegments(fir.List(address), nil, nil, data.Segments()[mapBounds]).Set("var_type", data.Attribute("var_type")).Set("map_type", data.Attribute("map_type"))
		groups[mapMembers], paths = slices.Delete(groups[mapMembers], i, i+1), slices.Delete(paths, i, i+1)
		parent.SetSegments(groups...).Set("members_index", "["+strings.Join(paths, ", ")+"]")
		dropItem(data)
	}
}

// dropItem takes a map out of the construct that follows it.
func dropItem(item *mlir.Op) {
	const targetMaps = 9
	construct := item
	for construct.Is("omp.map.info") || !slices.Contains(construct.Operands, item.Result()) {
		construct = construct.Next()
	}
	groups := construct.Segments()
	for n, group := range groups {
		if i := slices.Index(group, item.Result()); i >= 0 {
			if construct.Is("omp.target") && n == targetMaps { // Only the arguments for private clauses come after those for maps.
				body := construct.Body()
				at := len(body.Arguments) - len(groups[n+1]) - len(group) + i
				body.Arguments = slices.Delete(body.Arguments, at, at+1)
			}
			groups[n] = slices.Delete(group, i, i+1)
		}
	}
	construct.SetSegments(groups...)
}
