package generated

import "fmt"

type openMP struct{}

var (
	threadTunings = []string{"schedule(static, 3)", "schedule(dynamic)", "schedule(guided, 2)", "num_threads(2)"}
	teamTunings   = []string{"num_teams(1)", "num_teams(3)", "thread_limit(2)", "dist_schedule(static, 5)"}
	bothTunings   = append(teamTunings[:4:4], threadTunings...)

	openMPForms = []form{
		{compute: "target", sequential: true},
		{compute: "target simd", tunings: []string{"simdlen(4)"}},
		{compute: "target parallel for", tunings: threadTunings},
		{compute: "target teams distribute", tunings: teamTunings},
		{compute: "target teams distribute", inner: "parallel for", tunings: teamTunings},
		{compute: "target teams distribute parallel for", tunings: bothTunings},
		{compute: "target teams distribute parallel for simd", tunings: bothTunings},
		{compute: "target teams loop", tunings: []string{"num_teams(2)"}},
		{compute: "target", loop: "teams distribute parallel for", tunings: bothTunings},
	}

	mapTypes = map[Transfer]string{
		copyBoth: "tofrom", copyIn: "to", copyOut: "from", allocate: "alloc", release: "release",
		mustBePresent: "present, alloc", alwaysIn: "always, to", alwaysBoth: "always, tofrom",
	}
)

func (openMP) prefix() string                     { return "omp" }
func (openMP) forms() []form                      { return openMPForms }
func (openMP) condition(expression string) string { return "if(target: " + expression + ")" }
func (openMP) data() string                       { return "target data" }
func (openMP) enter() string                      { return "target enter data" }
func (openMP) exit() string                       { return "target exit data" }
func (openMP) declare(name string) string         { return "declare target(" + name + ")" }
func (openMP) routine() string                    { return "" }
func (openMP) wait(int) string                    { return "taskwait" }

func (openMP) clause(t Transfer, v *variable, leaving bool) string {
	clause := fmt.Sprintf("map(%s: %s)", mapTypes[t], v.item())
	if !v.Path.isMember() {
		return clause
	}
	return fmt.Sprintf("map(%s: %s) %s", either(leaving, "release", "to"), either(v.Holder, v.name, v.language.member(v.name, "first")), clause)
}

func (openMP) update(toDevice bool, v *variable) string {
	return fmt.Sprintf("target update %s(%s)", either(toDevice, "to", "from"), v.item())
}

func (openMP) ordering(queue int, operands []operand) []string {
	var clauses []string
	if queue != 0 {
		clauses = append(clauses, "nowait")
	}
	for _, o := range operands {
		if queue != 0 || o.queue != 0 {
			clauses = append(clauses, fmt.Sprintf("depend(%s: %s)", either(o.changed, "inout", "in"), o.name))
		}
	}
	return clauses
}
