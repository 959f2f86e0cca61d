// Package omp corrects what flang gets wrong in OpenMP, in the MLIR that it lowers a file to.
package omp

import (
	"slices"

	"ferry/internal/compiler/fortran/fir"
	"ferry/internal/compiler/fortran/mlir"
)

// Mend corrects a module, which is for a device or for the host.
func Mend(m *fir.Module, forDevice bool) {
	if file, _, _ := m.Position(); file != "" {
		m.Set("sym_name", mlir.Quote(file)) // LLVM takes it for the file of every construct.
	}
	for _, op := range slices.Collect(m.Walk()) {
		switch op.Name {
		case "omp.simd":
			if forDevice {
				keepOrder(op)
			}
		case "omp.target":
			finishAtOnce(op)
		case "omp.target_update", "omp.target_enter_data", "omp.target_exit_data":
			awaitDependences(op)
			finishAtOnce(op)
		case "omp.target_data":
			keepDescriptorsOnHost(op)
		case "omp.map.info":
			nameItem(op, op.Text("name"))
			hideResidentArray(m, op)
			mapComponentsInPlace(op)
		case "fir.load":
			readThroughDescriptor(op)
		}
	}
}

// keepOrder stops LLVM from taking a simd loop's iterations to use different memory. In a device's code their
// private variables stay in memory, and all lanes would use one copy.
func keepOrder(simd *mlir.Op) {
	const condition = 1
	outermost, groups := simd, simd.Segments()
	for outermost.Parent().Has("omp.composite") && !outermost.Parent().Is("omp.parallel") {
		outermost = outermost.Parent()
	}
	groups[condition] = fir.List(fir.Before(outermost).Constant(fir.Bool, 0))
	simd.SetSegments(groups...)
}

// awaitDependences has the thread wait for what a data construct depends on, and then run it. Flang cannot
// compile one that has a depend clause.
func awaitDependences(construct *mlir.Op) {
	const taskGroups, taskDependences, taskCondition = 9, 2, 4
	groups := construct.Segments()
	if len(groups[0]) == 0 {
		return
	}
	b, clauses := fir.Before(construct), make([][]*mlir.Value, taskGroups)
	clauses[taskDependences], clauses[taskCondition], groups[0] = groups[0], fir.List(b.Constant(fir.Bool, 0)), nil
	task, _ := fir.Inside(b.Op("omp.task").SetSegments(clauses...).Set("depend_kinds", construct.Attribute("depend_kinds")))
	task.Op("omp.terminator")
	construct.SetSegments(groups...)
	delete(construct.Properties, "depend_kinds")
}

// finishAtOnce has the thread wait for a construct with nowait, which OpenMP allows. Flang's task for one would
// read arguments and descriptors on the thread's stack after they are gone.
func finishAtOnce(construct *mlir.Op) { delete(construct.Properties, "nowait") }
