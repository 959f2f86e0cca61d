package mend

import (
	"slices"
	"strings"

	"ferry/internal/compiler/ir"
)

// onlyALoop takes the place of the launch's environment, which only a reduction needs.
const onlyALoop = "ptr inttoptr (i64 1 to ptr)"

// dropBarriers lets each thread end with its last iteration, in a kernel that is one combined loop. The barriers
// around its region would guard only the team's state, and cost a short kernel up to a tenth of its time.
func (k *kernel) dropBarriers() {
	regions := k.regionsIn(k.serial...)
	if k.mode() != spmd || len(regions) != 1 {
		return
	}
	calls := func(prefix string) bool {
		return slices.ContainsFunc(k.parts, func(f *ir.Function) bool { at, _ := f.FirstCall(prefix); return at >= 0 })
	}
	isCombined := calls(combinedLoop) || calls("@__kmpc_distribute_for_static_loop")
	if !isCombined || calls("@__kmpc_nvptx_") || calls("@__kmpc_gpu_xteam_") || calls("@__kmpc_barrier") || k.asksOfTeam(k.entry, map[*ir.Function]bool{}) {
		return
	}
	regions[0].flag(wholeKernel)
	at, start := k.entry.FirstCall(kernelStart)
	start.Arguments[len(start.Arguments)-1] = onlyALoop
	k.entry.Body[at] = start.String()
}

// loopFrame starts the names of what the serial code of a combined loop calls.
var loopFrame = []string{
	"@llvm.", "@__kmpc_target_", "@__kmpc_global_thread_num", "@__kmpc_push_", "@__kmpc_distribute_static_fini",
	threadLimit, combinedTeams,
}

// asksOfTeam reports whether serial code may call the runtime for more than to run its loop.
func (k *kernel) asksOfTeam(f *ir.Function, seen map[*ir.Function]bool) bool {
	seen[f] = true
	return slices.ContainsFunc(f.Body, func(line string) bool {
		call, isDirect := ir.ParseCall(line)
		switch callee := k.Function(call.Callee); {
		case !isDirect:
			return strings.Contains(line, " call ")
		case callee != nil:
			return !seen[callee] && k.asksOfTeam(callee, seen)
		case strings.HasPrefix(call.Callee, regionStart):
			return !slices.Contains(k.serial, f)
		}
		return !slices.ContainsFunc(loopFrame, func(prefix string) bool { return strings.HasPrefix(call.Callee, prefix) })
	})
}
