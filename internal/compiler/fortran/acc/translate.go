// Package acc translates the OpenACC of a Fortran file, in the MLIR that flang lowers it to. Flang has by then
// parsed and checked the directives, and given every variable its type and every operation its line.
//
// As in C, compute constructs and loops become OpenMP's, and data clauses and queues become calls to the runtime.
// A function is translated in three passes. Its loops get one form, its kernels are planned by the rules of package
// openacc, and then the code is written. A kernel is given addresses and numbers, and makes its own descriptors.
package acc

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"ferry/internal/compiler/fortran/fir"
	"ferry/internal/compiler/fortran/mlir"
	"ferry/internal/compiler/openacc"
)

// FrontEndFlags make flang lower OpenACC in the form that Translate reads.
var FrontEndFlags = []string{
	"-fopenacc", "-U_OPENACC", "-D_OPENACC=" + openacc.Version,
	"-mmlir", "--openacc-remap-symbols=false", "-mmlir", "--openacc-do-loop-to-acc-loop=false",
}

// Options says what a file is compiled for.
type Options struct {
	// DeviceType selects among device_type clauses. It must be the same in all passes over a file.
	DeviceType string
	// Device is the type of the device that this pass compiles for, or "" for the host.
	Device     string
	FiniteMath bool
	// Concurrent has each DO CONCURRENT run on the device.
	Concurrent bool
	// ReadModule returns the text of a module's file, or "".
	ReadModule func(name string) string
}

type (
	value = mlir.Value
	op    = mlir.Op
)

// unit is a file being translated.
type unit struct {
	*fir.Module
	options  Options
	errors   []error
	remarks  []openacc.Remark
	declared map[string]map[string]bool // For a module of another file, the variables that it declares.
	onDevice []*op                      // Functions that device code calls, or may.
}

// function is a function being translated.
type function struct {
	*unit
	op         *op
	variables  map[*op]*variable
	accesses   map[*op][]access
	loops      map[*op]*loop
	declares   []*item // Of its declare directives.
	everywhere *uses   // Of all its code, once the loops have their form.
}

// Translate replaces the OpenACC operations of a module. Its error joins *openacc.Error values.
func Translate(m *fir.Module, options Options) ([]openacc.Remark, error) {
	u := &unit{Module: m, options: options, declared: map[string]map[string]bool{}}
	u.declareRoutines()
	u.declareGlobals()
	for _, f := range m.Functions() {
		(&function{unit: u, op: f, variables: map[*op]*variable{}, accesses: map[*op][]access{}, loops: map[*op]*loop{}}).translate()
	}
	u.checkDeviceFunctions()
	for _, symbol := range m.Body().Ops() {
		if isOpenACC(symbol) {
			symbol.Remove()
		}
	}
	slices.SortStableFunc(u.remarks, func(a, b openacc.Remark) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
	return u.remarks, errors.Join(u.errors...)
}

func isOpenACC(o *op) bool { return strings.HasPrefix(o.Name, "acc.") }

var computeConstructs = []string{"acc.parallel", "acc.serial", "acc.kernels"}

func (f *function) translate() {
	if f.options.Concurrent {
		f.offloadConcurrentLoops()
	}
	f.translateLibraryCalls()
	f.followAllocations()
	if !slices.ContainsFunc(slices.Collect(f.op.Walk()), isOpenACC) {
		return
	}
	if !f.checkNesting() {
		return
	}
	for _, o := range f.op.Find("acc.host_data") {
		f.translateHostData(o)
	}
	f.translateHints()
	for _, o := range f.op.Find("acc.declare_enter") {
		f.declares = append(f.declares, f.itemsOf(o)...)
	}
	var regions []*region
	for _, o := range f.op.Find(computeConstructs...) {
		regions = append(regions, f.newRegion(o))
	}
	f.translateOrphanedLoops()
	f.everywhere = f.usesIn(f.op)
	for _, r := range regions {
		r.plan()
	}
	for _, r := range regions {
		r.write()
	}
	f.translateDirectives()
	f.removeClauses()
}

// checkNesting rejects the directives that only the host can carry out, where they are in device code.
func (f *function) checkNesting() bool {
	errors := len(f.errors)
	for o := range f.op.Walk() {
		name := strings.ReplaceAll(strings.TrimPrefix(o.Name, "acc."), "_", " ")
		switch _, isForHost := operandsOf[o.Name]; {
		case !isForHost || o.Is("acc.loop"):
		case f.op.Has(routineMark):
			f.fail(o, "'%s' cannot be used in device code, and this procedure is a routine", name)
		case enclosing(o, computeConstructs...) != nil:
			f.fail(o, "'%s' cannot be used inside a compute construct", name)
		case o.Is(computeConstructs...) && enclosing(o, "omp.target") != nil:
			f.fail(o, "'%s' cannot be used inside an OpenMP target region", name)
		}
	}
	return len(f.errors) == errors
}

// enclosing returns the innermost operation around o that has one of the names, or nil.
func enclosing(o *op, names ...string) *op {
	for o = o.Parent(); o != nil && !o.Is(names...); {
		o = o.Parent()
	}
	return o
}

// translateHints translates the directives that mean the same wherever they stand.
func (f *function) translateHints() {
	operands := map[string]int{"acc.atomic.read": 2, "acc.atomic.write": 2, "acc.atomic.update": 1, "acc.atomic.capture": 0}
	for _, o := range slices.Collect(f.op.Walk()) {
		if count, isAtomic := operands[o.Name]; isAtomic {
			o.Name, o.Operands = "omp"+o.Name[len("acc"):], o.Operands[:count] // A condition is dropped.
			if o.Regions != nil {
				o.Body().Last().Name = "omp" + o.Body().Last().Name[len("acc"):]
			}
		} else if o.Is("acc.cache") {
			f.remark(o, "the cache directive is a hint, and changes no code")
			mlir.Substitution{o.Result(): o.Operands[0]}.Apply(o.Parent())
			o.Remove()
		}
	}
}

// removeClauses removes what is left of the directives, which is the operations of their clauses.
func (f *function) removeClauses() {
	for _, o := range slices.Collect(f.op.Walk()) {
		delete(o.Attributes, "acc.declare")
		if isOpenACC(o) {
			o.Remove()
		}
	}
}

func position(o *op) openacc.Position {
	file, line, column := o.Position()
	return openacc.Position{File: file, Line: line, Column: column}
}

func (u *unit) fail(at *op, format string, arguments ...any) {
	failure := &openacc.Error{Position: position(at), Message: fmt.Sprintf(format, arguments...)}
	if len(u.errors) < openacc.MostErrors && !slices.ContainsFunc(u.errors, func(err error) bool { return err.Error() == failure.Error() }) {
		u.errors = append(u.errors, failure)
	}
}

func (u *unit) remark(at *op, message string) {
	u.remarks = append(u.remarks, openacc.Remark{Position: position(at), Message: message})
}
