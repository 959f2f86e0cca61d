package acc

import (
	"regexp"
	"slices"
	"strings"

	"ferry/internal/compiler/fortran/fir"
	"ferry/internal/compiler/fortran/mlir"
)

const (
	declareTarget = "omp.declare_target"
	onAllDevices  = "#omp.declaretarget<device_type = (any), capture_clause = (to), automap = false>"
	declareMark   = "acc.declare"
)

// declaredClause returns the clause of the declare directive that names a global of this file, or "".
func declaredClause(global *op) string {
	if global == nil {
		return ""
	}
	return strings.TrimPrefix(word(global.Attribute(declareMark)), "acc_")
}

// declareGlobals gives the device a copy of each variable that a module or a common block declares. What
// "link" names is mapped like any other variable.
func (u *unit) declareGlobals() {
	for _, symbol := range u.Body().Ops() {
		clause := declaredClause(symbol)
		if clause != "" && clause != "declare_link" && !isSavedLocal(symbol) {
			symbol.Mark(declareTarget, onAllDevices)
		}
		if symbol.Is("func.func") && strings.Contains(symbol.Text("sym_name"), "_acc_declare_") {
			symbol.Remove() // followAllocations does the work of these.
		}
	}
}

func isSavedLocal(global *op) bool { return global.Text("linkName") == "internal" }

var (
	moduleVariable = regexp.MustCompile(`^_QM([^A-Z]+)E([^A-Z]+)$`)
	declareInFile  = regexp.MustCompile(`(?m)^!\$(?:acc declare (?:create|copyin|device_resident)|omp declare target ?(?:enter|to)?)\((?:\w+: ?)?(\w+)\)`)
)

// isResident reports whether a global has a copy in the device's code.
func (u *unit) isResident(global *op) bool {
	names := moduleVariable.FindStringSubmatch(global.Text("sym_name"))
	if global.Has(declareTarget) || global.Has(declareMark) || names == nil {
		return global.Has(declareTarget)
	}
	if u.declared[names[1]] == nil { // Flang does not say so of another file's variables.
		u.declared[names[1]] = map[string]bool{}
		for _, match := range declareInFile.FindAllStringSubmatch(u.options.ReadModule(names[1]), -1) {
			u.declared[names[1]][match[1]] = true
		}
	}
	return u.declared[names[1]][names[2]]
}

// followsHost reports whether an item's device copy is allocated and freed with the host's.
func followsHost(i *item) bool {
	return fir.TypeOf(i.entity).Mutable && (i.clause == "create" || i.clause == "device_resident")
}

// declareLocals starts a data region that ends with the procedure.
func (f *function) declareLocals(enter *op) {
	c, items := f.newCall(enter, "data"), f.itemsOf(enter)
	for _, i := range items {
		if i.clause != "deviceptr" && i.clause != "link" && !followsHost(i) {
			c.addItem(i, strings.Replace(i.clause, "device_resident", "create", 1))
		}
	}
	c.finish("begin")
	for _, exit := range f.op.Find("acc.declare_exit") {
		if !slices.Contains(exit.Operands, enter.Result()) {
			continue
		}
		for _, i := range items {
			if v := f.placeOf(i.entity).variable; followsHost(i) && v.isLocal() {
				f.apply(exit, "exit", "delete", i, "finalize")
			}
		}
		c.end(fir.Before(exit))
	}
}

// apply writes a directive with one item in front of an operation.
func (f *function) apply(at *op, kind, action string, i *item, flags ...string) {
	c := f.newCall(at, kind)
	for _, flag := range flags {
		c.flagIf(true, flag)
	}
	c.addItem(i, action)
	c.finish("execute")
}

const actionMark = "acc.declare_action"

var declareAction = regexp.MustCompile(`(postAlloc|preDealloc|postDealloc) = @(\w+)_acc_declare_`)

// followAllocations has the device follow each allocation of a declared variable, and maps the declared
// variables that a procedure saves.
func (f *function) followAllocations() {
	declared := map[string]*op{}
	for _, o := range slices.Collect(f.op.Walk()) {
		if o.Is("hlfir.declare") && declared[o.Text("uniq_name")] == nil {
			declared[o.Text("uniq_name")] = o
			f.mapSaved(f.variableOf(o))
		}
		for _, match := range declareAction.FindAllStringSubmatch(o.Attribute(actionMark), -1) {
			v := f.variableOf(declared[match[2]])
			i := &item{at: o, text: v.name, entity: v.Result()}
			switch match[1] {
			case "postAlloc":
				f.apply(after(o), "enter", "create", i)
			case "preDealloc":
				f.apply(o, "exit", "delete", i, "finalize")
			default: // The device's descriptor must say that it is gone.
				c := f.newCall(after(o), "update")
				c.flagIf(true, "if_present")
				c.add(entry{action: "device", at: o, name: v.name, address: v.Result(), size: c.b.Index(8)})
				c.finish("execute")
			}
		}
		delete(o.Attributes, actionMark)
	}
}

// after returns an operation that follows o, and has its location.
func after(o *op) *op { return fir.After(o).Op("acc.place") }

func (f *function) mapSaved(v *variable) {
	clause := strings.Replace(declaredClause(v.global), "declare_device_resident", "create", 1)
	if (clause == "create" || clause == "copyin") && isSavedLocal(v.global) {
		i := &item{at: v.op, clause: clause, text: v.name, entity: v.Result()}
		if f.declares = append(f.declares, i); !v.Mutable {
			f.apply(after(v.op), "enter", clause, i)
		}
	}
}

const routineMark = "acc.routine_info"

// routineOf returns the clauses of the routine directive that applies to a function, if one does.
func (u *unit) routineOf(function *op) (clauses, bool) {
	if function == nil || !function.Has(routineMark) {
		return clauses{}, false
	}
	name := mlir.Split(mlir.Inside(mlir.Inside(function.Attribute(routineMark))))[0]
	return u.clausesOf(u.Symbol(name[1:])), true
}

// declareRoutines makes each routine available to the kernels of other files.
func (u *unit) declareRoutines() {
	for _, f := range u.Functions() {
		if f.Has(routineMark) {
			u.onDevice = append(u.onDevice, f.Mark(declareTarget, onAllDevices))
			u.callOnDevice(f)
		}
	}
}

// callOnDevice notes what device code calls, and makes it call the procedures that bind clauses name.
func (u *unit) callOnDevice(code *op) {
	for _, call := range code.Find("fir.call") {
		callee := u.Symbol(call.Text("callee"))
		if bound := u.boundFunction(callee); bound != nil && bound != code && u.options.Device != "" {
			call.Set("callee", "@"+bound.Attribute("sym_name"))
			callee = bound
		}
		if fir.IsDefinition(callee) && !slices.Contains(u.onDevice, callee) && !callee.Has(routineMark) {
			u.onDevice = append(u.onDevice, callee)
			u.callOnDevice(callee)
		}
	}
}

// boundFunction returns the function that a routine's bind clause names, or nil.
func (u *unit) boundFunction(callee *op) *op {
	routine, isRoutine := u.routineOf(callee)
	if !isRoutine {
		return nil
	}
	name := mlir.Unquote(strings.TrimPrefix(routine.entry("bind")+routine.entry("bind string"), "@"))
	if name != "" && u.Symbol(name) == nil {
		u.Add("func.func", name, callee.Location).Set("function_type", callee.Attribute("function_type")).Set("sym_visibility", `"private"`).AddRegion()
	}
	if name == "" {
		return nil
	}
	return u.Symbol(name)
}

// checkDeviceFunctions rejects a use of a global that the device has no copy of. It would read another
// variable of the same name.
func (u *unit) checkDeviceFunctions() {
	for _, device := range u.onDevice {
		f := &function{unit: u, op: device, variables: map[*op]*variable{}, accesses: map[*op][]access{}}
		all := f.usesIn(device)
		for _, v := range all.order {
			if g := v.global; g != nil && !v.isConstant() && !u.isResident(g) && !strings.Contains(g.Text("sym_name"), "F"+fir.SourceName(device.Text("sym_name"))+"E") {
				u.fail(all.of[v][0].op, "'%s' is used in '%s', which runs on the device, so it needs '!$acc declare create' where it is declared",
					v.name, fir.SourceName(device.Text("sym_name")))
			}
		}
	}
	for _, symbol := range u.Body().Ops() {
		delete(symbol.Attributes, routineMark)
		delete(symbol.Attributes, declareMark)
	}
}
