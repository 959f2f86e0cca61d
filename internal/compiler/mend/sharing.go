package mend

import (
	"slices"
	"strings"

	"ferry/internal/compiler/ir"
)

// shareLocals has the threads of each parallel region see one copy of the variables that they share.
//
// In an SPMD kernel each thread has its own copy of the serial code's variables, which is right only while
// no region writes them. Flang also calls kernels SPMD whose serial code must run once. Such kernels become
// generic, and the optimizer makes them SPMD again where that is safe. In a generic kernel, both compilers
// leave shared variables on the main thread's stack, where no worker can read them.
func (k *kernel) shareLocals() {
	if k.mode() == spmd && (k.Fortran || !slices.ContainsFunc(k.regionsIn(k.serial...), k.writesLocals)) {
		return
	}
	hadWorkers := k.mode() == generic && !k.Fortran
	if k.Fortran {
		k.makeGeneric() // without wrappers, its regions have one thread
		if !k.NVIDIA {
			k.flattenStackPointers()
		}
	}
	if len(k.regionsIn(k.serial...)) > 0 && k.moveSharedLocals() {
		k.makeGeneric()
		k.addWrappers()
	} else if !hadWorkers {
		return
	}
	k.makeRoomForMain()
}

// teamsReductions has the place of the list of variables in each call that reduces across teams.
var teamsReductions = map[string]int{"@__kmpc_nvptx_teams_reduce": 4, "@__kmpc_gpu_xteam_reduce": 1}

// writesLocals reports whether a region may write a variable of the serial code.
//
// A combined loop is held to less, since speed matters most there. Its reductions need only the first thread's
// copy, and its iterations have no way to use the same object but to read it or to change it atomically.
func (k *kernel) writesLocals(r region) bool {
	harmful, exempt := written|stored|passed, []string(nil)
	if k.isCombined(r) {
		harmful = written
		for name, list := range teamsReductions {
			if at, reduction := r.in.FirstCall(name); at >= 0 && len(reduction.Arguments) > list {
				exempt = k.flowOf(r.in).listed(reduction.Arguments[list].Value())
			}
		}
	}
	const firstCapture = 2
	for i, pointer := range k.flowOf(r.in).listed(r.Arguments[regionList].Value()) {
		if !slices.Contains(exempt, pointer) && k.isLocal(r.in, pointer) && k.useOfParameter(r.body, firstCapture+i)&harmful != 0 {
			return true
		}
	}
	return false
}

// isLocal reports whether an origin in the serial code is a variable that each thread has a copy of.
func (k *kernel) isLocal(f *ir.Function, pointer string) bool {
	if definition := k.flowOf(f).definitions[pointer]; strings.HasPrefix(definition, "alloca ") || ir.First(definition, '@') == takeShared {
		return true
	}
	index := slices.IndexFunc(f.Parameters(), func(p ir.Operand) bool { return p.Value() == pointer })
	for _, caller := range k.serial[:slices.Index(k.serial, f)] {
		for _, call := range caller.Calls(f.Name) {
			if call.Callee == f.Name && index >= 0 && index < len(call.Arguments) {
				return k.isLocal(caller, k.flowOf(caller).origin(call.Arguments[index].Value()))
			}
		}
	}
	return false
}

// moveSharedLocals moves off the stack each variable of the serial code that a region may reach. It reports
// whether it could move them all, and otherwise moves none.
func (k *kernel) moveSharedLocals() bool {
	moves := map[*ir.Function][]string{}
	for _, f := range k.serial {
		for _, line := range f.Body {
			if local, instruction := ir.Result(line); strings.HasPrefix(instruction, "alloca ") && k.useOf(f, local)&stored != 0 {
				moves[f] = append(moves[f], local)
			}
		}
		if slices.ContainsFunc(moves[f], func(local string) bool { return !k.flowOf(f).canMove(local) }) {
			return false
		}
	}
	for _, f := range k.serial {
		k.moveOffStack(f, moves[f])
	}
	return true
}

// shareCopiedPrivates lets other threads read the variables of a copyprivate clause, and the list of them.
func (m *module) shareCopiedPrivates(f *ir.Function) {
	const listArgument = 3
	var locals []string
	for _, call := range f.Calls("@__kmpc_copyprivate") {
		if len(call.Arguments) > listArgument {
			list := call.Arguments[listArgument].Value()
			locals = append(append(locals, m.flowOf(f).origin(list)), m.flowOf(f).listed(list)...)
		}
	}
	slices.Sort(locals)
	m.moveOffStack(f, slices.DeleteFunc(slices.Compact(locals), func(local string) bool { return !m.flowOf(f).canMove(local) }))
}
