package mend

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"ferry/internal/compiler/ir"
)

// FlangHost returns the mended text of flang's host code. files has the file of each kernel's line.
func FlangHost(text string, files map[int]string, sourceName func(string) string) string {
	const targetRegion, teamFunction = "@__omp_offloading_", 2
	m := ir.Parse(withSites(text, files, sourceName))
	for _, f := range m.Functions {
		if strings.HasPrefix(f.Name, targetRegion) {
			lockReductions(m, f)
		}
		for _, call := range f.Calls("@__kmpc_fork_teams") {
			if team := m.Function(call.Arguments[teamFunction].Value()); team != nil && strings.HasPrefix(team.Name, targetRegion) {
				dropTeamBarriers(team)
			}
		}
	}
	return m.String()
}

// dropTeamBarriers mends a reduction across teams on the host. Its barrier would wait for threads that have not started.
func dropTeamBarriers(team *ir.Function) {
	for at := range team.Calls("@__kmpc_barrier") {
		team.Body[at] = ""
	}
}

// lockReductions mends a target region that runs on the host. Libomp's reductions exclude only the threads of one
// team from each other.
func lockReductions(m *ir.Module, f *ir.Function) {
	for i, line := range f.Body {
		result, _ := ir.Result(line)
		switch call, _ := ir.ParseCall(line); strings.TrimSuffix(call.Callee, "_nowait") {
		case "@__kmpc_reduce":
			m.Declare("declare void @__kmpc_critical(ptr, i32, ptr)")
			f.Body[i] = fmt.Sprintf("  call void @__kmpc_critical(%s, %s, %s)\n  %s = add i32 1, 0",
				call.Arguments[0], call.Arguments[1], call.Arguments[len(call.Arguments)-1], result)
		case "@__kmpc_end_reduce":
			m.Declare("declare void @__kmpc_end_critical(ptr, i32, ptr)")
			call.Callee = "@__kmpc_end_critical"
			f.Body[i] = call.String()
		}
	}
}

// launch matches the start of a kernel, whose name ends with its function, its line and perhaps a number.
var launch = regexp.MustCompile(`(@__tgt_target_kernel\(ptr (?:nonnull )?)@[\w.]+(, .*@\.__omp_offloading_[0-9a-f]+_[0-9a-f]+_(\S+)_l(\d+)(?:_\d+)?\.region_id)`)

// withSites tells the runtime where each kernel is, as clang's host code does.
func withSites(text string, files map[int]string, sourceName func(string) string) string {
	var sites strings.Builder
	text = launch.ReplaceAllStringFunc(text, func(call string) string {
		parts := launch.FindStringSubmatch(call)
		line, _ := strconv.Atoi(parts[4])
		name, source := fmt.Sprint("@ferry.site.", sites.Len()), fmt.Sprintf(";%s;%s;%d;1;;\x00", files[line], sourceName(parts[3]), line)
		fmt.Fprintf(&sites, "%s.text = private constant [%d x i8] c\"", name, len(source))
		for _, c := range []byte(source) {
			fmt.Fprintf(&sites, `\%02X`, c)
		}
		fmt.Fprintf(&sites, "\"\n%s = private constant { i32, i32, i32, i32, ptr } { i32 0, i32 2, i32 0, i32 0, ptr %[1]s.text }\n", name)
		return parts[1] + name + parts[2]
	})
	return text + sites.String()
}
