// Package mend changes the IR that clang and flang emit for a GPU, before it is optimized. It corrects what
// they get wrong, and tells Ferry's device runtime what the usual entry points cannot. It also corrects flang's host code.
//
// A kernel's serial code is what it runs outside parallel regions. A region's body is the function that
// each of its threads calls. devicelib/gpu/team.h says what SPMD and generic kernels are.
package mend

import (
	"strings"

	"ferry/internal/compiler/ir"
)

// Options says where a module comes from, and what it is for.
type Options struct {
	Fortran bool
	NVIDIA  bool
}

// Module returns the mended text of a module whose values have their names.
func Module(text string, options Options) string {
	if options.Fortran {
		text = withClangsLockNames(text)
	}
	m := newModule(text, options)
	if m.Fortran {
		m.mendFlang()
	}
	for _, f := range m.Functions {
		if !m.NVIDIA {
			m.moveSizedLocals(f)
			m.castTaskSlots(f)
		}
	}
	m.hideBlockSize()
	for _, k := range m.kernels() {
		k.fuseLoops()
		k.shareLocals()
		k.dropBarriers()
		if m.Fortran {
			k.hideFromOptimizer()
			k.sizeRecords()
		}
	}
	for _, f := range m.Functions {
		allowAliases(f)
		m.mendReducer(f)
		m.shareCopiedPrivates(f)
		m.passLists(f)
	}
	m.markConvergent()
	if m.NVIDIA {
		m.keepOnlyLines()
	}
	return m.String()
}

type module struct {
	*ir.Module
	Options
	flows         map[*ir.Function]*flow
	parameterUses map[parameter]use
	movedLocals   int // numbers them
}

func newModule(text string, options Options) *module {
	return &module{Module: ir.Parse(text), Options: options, flows: map[*ir.Function]*flow{}, parameterUses: map[parameter]use{}}
}

const threadLimit = "@__ferry_thread_limit"

// hideBlockSize keeps the optimizer from taking a team's size to be the kernel's greatest, which leaves
// threads idle in a smaller launch, and out of a critical construct in a larger one.
func (m *module) hideBlockSize() {
	for _, f := range m.Functions {
		for i, call := range f.Calls("@__kmpc_get_hardware_num_threads_in_block") {
			call.Callee = threadLimit
			f.Body[i] = call.String()
		}
	}
	m.Declare("declare i32 " + threadLimit + "() nounwind willreturn memory(read)")
}

// debugTwin is in the name of each function that clang makes for -g, to hold the code of an outlined one.
const debugTwin = "_debug__"

// allowAliases takes back clang's claim, under -g, that no other thread uses a region's shared variables.
// The optimizer would read them before a barrier.
func allowAliases(f *ir.Function) {
	if strings.Contains(f.Name, "__omp_offloading_") && strings.Contains(f.Name, debugTwin) || strings.Contains(f.Name, "_omp_outlined"+debugTwin) {
		f.Header = strings.ReplaceAll(f.Header, " noalias ", " ")
	}
}

// markConvergent keeps the optimizer from copying a call that hides a barrier into the arms of a branch.
// Clang marks all but some of the runtime's functions, and flang hardly any.
func (m *module) markConvergent() {
	mark := func(line string) string {
		name := ir.First(line, '@')
		if name == threadLimit || strings.HasPrefix(name, "@llvm.") || !m.Fortran && !strings.HasPrefix(name, "@__kmpc_") {
			return line
		}
		return withAttribute(line, "convergent")
	}
	for i, line := range m.Outside {
		if strings.HasPrefix(line, "declare ") {
			m.Outside[i] = mark(line)
		}
	}
	for _, f := range m.Functions {
		f.Header = mark(f.Header)
	}
}

// keepOnlyLines drops debug information but for source lines, as ptxas does not optimize code that has more.
func (m *module) keepOnlyLines() {
	fuller := strings.NewReplacer("emissionKind: FullDebug", "emissionKind: DebugDirectivesOnly",
		"emissionKind: LineTablesOnly", "emissionKind: DebugDirectivesOnly")
	for i, line := range m.Outside {
		if strings.HasPrefix(line, "!") && strings.Contains(line, "!DICompileUnit(") {
			m.Outside[i] = fuller.Replace(line)
		}
	}
}
