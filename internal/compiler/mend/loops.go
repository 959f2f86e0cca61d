package mend

import (
	"fmt"
	"slices"
	"strings"

	"ferry/internal/compiler/ir"
)

const (
	teamsLoop     = "@__kmpc_distribute_static_init_"
	threadsLoop   = "@__kmpc_for_static_init_"
	combinedTeams = "@__ferry_combined_teams_"
	combinedLoop  = "@__ferry_combined_loop_"
	loopTest      = "omp.inner.for.cond"
)

// harmless tells the OpenMP optimizer that a function starts no region, and that any thread may call it.
const harmless = `nounwind "llvm.assume"="omp_no_parallelism,ompx_spmd_amenable"`

// The arguments of teamsLoop and threadsLoop.
const (
	loopKind    = 2
	loopHasLast = 3
	loopStride  = 6
	loopChunk   = 8
)

// acrossTeams is the kind of a loop that clang 23 has fused itself, as it does for a reduction.
const acrossTeams = "93"

// isCombined reports whether a region is that of "distribute parallel for".
func (k *kernel) isCombined(r region) bool {
	if at, _ := r.in.FirstCall("@__kmpc_distribute_static_fini"); at >= 0 {
		return true
	}
	body := k.behindDebugCalls(r.body)
	fused, _ := body.FirstCall(combinedLoop)
	_, start := body.FirstCall(threadsLoop)
	return fused >= 0 || len(start.Arguments) > loopKind && start.Arguments[loopKind].Value() == acrossTeams
}

// fuseLoops makes one loop of the two in "distribute parallel for", where no clause says how to share it.
//
// Clang starts a parallel region, and ends it with a barrier and any reduction, for each iteration of a thread.
// Fused, a team starts one region, and each thread runs the same iterations as before.
func (k *kernel) fuseLoops() {
	regions := k.regionsIn(k.serial...)
	if k.mode() != spmd || len(regions) != 1 {
		return
	}
	r := regions[0]
	outer, inner := findLoop(r.in, teamsLoop), findLoop(k.behindDebugCalls(r.body), threadsLoop)
	if inner != nil && inner.Arguments[loopKind].Value() == acrossTeams && inner.Arguments[loopChunk].Value() == "1" {
		k.dealAcrossTeams(inner)
		return
	}
	if outer == nil || inner == nil || !outer.hasDefaultChunk() || !inner.dealsSingleIterations() || !r.isSameInEveryTeam() {
		return
	}
	onward := r.in.After(r.at, "br label ")
	if onward < 0 {
		return
	}
	start := combinedTeams + strings.TrimPrefix(outer.Callee, teamsLoop)
	k.Declare("declare void " + start + "(ptr, ptr, ptr, i32, i32) " + harmless)
	r.in.Body[onward] = "  br label " + outer.exit()
	r.in.Insert(onward, ir.Call{Before: "  call void ", Callee: start, After: outer.After,
		Arguments: slices.Concat(outer.Arguments[loopHasLast:loopStride], r.Arguments[regionCondition:regionThreads+1])}.String())
	r.in.Body[outer.at] = ""
	k.dealAcrossTeams(inner)
}

// behindDebugCalls returns the function that has a body's code. With -g, the body only calls it.
func (k *kernel) behindDebugCalls(body *ir.Function) *ir.Function {
	for _, call := range body.Calls("@") {
		if f := k.outlined(call.Callee); f != nil && strings.Contains(f.Name, debugTwin) {
			return f
		}
	}
	return body
}

// loop is one that clang shares by a static schedule.
type loop struct {
	ir.Call
	in     *ir.Function
	at     int
	branch int // the index of the branch that ends its test
}

// findLoop returns nil unless the function has just one such loop.
func findLoop(f *ir.Function, start string) (found *loop) {
	for at, call := range f.Calls(start) {
		if found != nil || len(call.Arguments) <= loopChunk {
			return nil
		}
		found = &loop{Call: call, in: f, at: at}
	}
	if found == nil {
		return nil
	}
	test := f.After(found.at, loopTest)
	if found.branch = f.After(test, "br "); test < 0 || found.branch < 0 || len(found.branchOperands()) < 3 {
		return nil
	}
	// With "simd if", there are two copies of the loop.
	if slices.ContainsFunc(f.Body[found.at:test], func(line string) bool { return strings.HasPrefix(line, "omp_if.") }) {
		return nil
	}
	return found
}

func (l *loop) branchOperands() []ir.Operand { return ir.Operands(l.in.Body[l.branch]) }
func (l *loop) exit() string                 { return l.branchOperands()[2].Value() }

func (l *loop) hasDefaultChunk() bool {
	definition := l.in.Definition(l.Arguments[loopChunk].Value())
	if strings.HasPrefix(definition, "sext ") || strings.HasPrefix(definition, "zext ") {
		definition = l.in.Definition(ir.First(definition, '%'))
	}
	return ir.First(definition, '@') == threadLimit
}

func (l *loop) dealsSingleIterations() bool {
	const staticChunks = "33"
	hasOuterLoop := l.in.After(l.at, "omp.dispatch.cond") >= 0 // as for a chunk that only turns out to be 1
	return l.Arguments[loopKind].Value() == staticChunks && l.Arguments[loopChunk].Value() == "1" && !hasOuterLoop
}

// isSameInEveryTeam reports whether all teams give the region as many threads. Only a call can tell teams apart.
func (r region) isSameInEveryTeam() bool {
	if !strings.HasPrefix(r.Arguments[regionThreads].Value(), "%") && !strings.HasPrefix(r.Arguments[regionCondition].Value(), "%") {
		return true
	}
	return !slices.ContainsFunc(r.in.Body[:r.at], func(line string) bool {
		call, isDirect := ir.ParseCall(line)
		return strings.Contains(line, " call ") && (!isDirect || !isRuntime(call.Callee))
	})
}

func isRuntime(name string) bool {
	return strings.HasPrefix(name, "@__kmpc_") || strings.HasPrefix(name, "@llvm.") || name == threadLimit
}

// dealAcrossTeams has the threads of all teams share the loop.
//
// Some loops then count their turns, rather than compare the index. That lets the optimizer unroll a reduction,
// which so has several loads under way at once, and keeps a 32-bit unsigned index from wrapping past the end.
func (k *kernel) dealAcrossTeams(l *loop) {
	suffix, index := strings.TrimPrefix(l.Callee, threadsLoop), l.Arguments[loopChunk].Type()
	start := combinedLoop + suffix
	k.Declare(fmt.Sprintf("declare %s %s(ptr, ptr, ptr, ptr) %s", index, start, harmless))
	l.in.Body[l.at] = ir.Call{Before: "  %ferry.turns = call " + index + " ", Callee: start, Arguments: l.Arguments[loopHasLast : loopStride+1], After: l.After}.String()
	if reduction, _ := l.in.FirstCall("@__kmpc_nvptx_parallel_reduce"); reduction < 0 && suffix != "4u" {
		return
	}
	branch := l.branchOperands()
	branch[0] = "  br i1 %ferry.more"
	l.in.Body[l.branch] = ir.Join(branch)
	counter := k.stackPointer() + " %ferry.counter"
	l.in.Insert(l.branch,
		fmt.Sprintf("  %%ferry.turn = load %s, %s", index, counter),
		fmt.Sprintf("  %%ferry.more = icmp ne %s %%ferry.turn, %%ferry.turns", index),
		fmt.Sprintf("  %%ferry.next = add %s %%ferry.turn, 1", index),
		fmt.Sprintf("  store %s %%ferry.next, %s", index, counter))
	l.in.Insert(l.at, fmt.Sprintf("  store %s 0, %s", index, counter))
	l.in.Prepend("  %ferry.counter = " + k.alloca(index))
}

func (m *module) stackPointer() string {
	if m.NVIDIA {
		return "ptr"
	}
	return "ptr addrspace(5)"
}

func (m *module) alloca(kind string) string {
	if m.NVIDIA {
		return "alloca " + kind
	}
	return "alloca " + kind + ", addrspace(5)"
}
