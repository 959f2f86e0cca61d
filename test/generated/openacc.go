package generated

import (
	"fmt"
	"slices"
)

type openACC struct{}

var (
	kernels = form{compute: "kernels", sequential: true, copiesScalars: true}

	openACCForms = []form{
		{compute: "serial", sequential: true},
		kernels, kernels, kernels, // where the translator decides most
		{compute: "kernels", loop: "loop independent", copiesScalars: true, tunings: []string{"gang", "gang vector"}},
		{compute: "serial loop"},
		{compute: "parallel loop", tunings: []string{"gang", "gang worker vector", "num_gangs(3)", "vector_length(32)"}},
		{compute: "parallel loop gang", inner: "loop vector", tunings: []string{"num_gangs(2)", "vector_length(64)"}},
		{compute: "parallel", loop: "loop gang", tunings: []string{"vector"}},
	}

	dataClauses = map[Transfer]string{
		copyBoth: "copy", copyIn: "copyin", copyOut: "copyout", allocate: "create", release: "delete", mustBePresent: "present",
	}
)

func (openACC) prefix() string                     { return "acc" }
func (openACC) forms() []form                      { return openACCForms }
func (openACC) condition(expression string) string { return "if(" + expression + ")" }
func (openACC) data() string                       { return "data" }
func (openACC) enter() string                      { return "enter data" }
func (openACC) exit() string                       { return "exit data" }
func (openACC) declare(name string) string         { return "declare create(" + name + ")" }
func (openACC) routine() string                    { return "routine seq" }
func (openACC) wait(queue int) string              { return fmt.Sprintf("wait(%d)", queue) }

func (a openACC) clause(t Transfer, v *variable, leaving bool) string {
	clause := fmt.Sprintf("%s(%s)", dataClauses[t], a.item(v))
	switch {
	case v.Path != byMemberPointer:
		return clause
	case leaving:
		return fmt.Sprintf("%s delete(%s)", clause, v.name)
	}
	return fmt.Sprintf("copyin(%s) %s", v.name, clause)
}

// item names a struct whole, since OpenACC does not say what it means for a part of one to be present.
func (openACC) item(v *variable) string { return either(v.Path == byMember, v.name, v.item()) }

func (a openACC) update(toDevice bool, v *variable) string {
	return fmt.Sprintf("update %s(%s)", either(toDevice, "device", "self"), a.item(v))
}

func (a openACC) ordering(queue int, operands []operand) []string {
	var clauses []string
	if queue != 0 {
		clauses = append(clauses, fmt.Sprintf("async(%d)", queue))
	}
	for _, o := range operands {
		if wait := a.wait(o.queue); o.queue != 0 && o.queue != queue && !slices.Contains(clauses, wait) {
			clauses = append(clauses, wait)
		}
	}
	return clauses
}
