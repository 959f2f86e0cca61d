package mend

import (
	"fmt"
	"regexp"
	"strings"

	"ferry/internal/compiler/ir"
)

const privateCopy = "%omp.private.alloc"

// derivedType splits a type's name around the T that follows its scope. Only a name's markers are capitals.
var derivedType = regexp.MustCompile(`^%(_Q\w*)T([^A-Z]+)$`)

// initializePrivates gives the private copies of derived types their default values. Flang drops its own calls
// for that from a device's code, as it takes them for the host's.
func (m *module) initializePrivates(f *ir.Function) {
	flow, block := m.flowOf(f), ""
	var body []string
	for _, line := range f.Body {
		if body = append(body, line); !ir.IsInstruction(line) {
			block = line
		}
		result, instruction := ir.Result(line)
		if kind, _ := storage(instruction); strings.HasPrefix(result, privateCopy) {
			body = append(body, m.initializeScalar(result, string(kind))...)
		}
		if call, _ := ir.ParseCall(line); strings.HasPrefix(block, "omp.private.init") && strings.HasPrefix(call.Callee, "@llvm.memcpy") {
			descriptor := call.Arguments[0].Value()
			if own := flow.origin(descriptor); strings.HasPrefix(own, privateCopy) && strings.Contains(flow.definitions[own], ", ptr, [1 x i64] }") {
				m.Declare("declare void @__ferry_initialize_array(ptr)")
				body = append(body, "  call void @__ferry_initialize_array(ptr "+descriptor+")")
			}
		}
	}
	f.Body = body
	delete(m.flows, f)
}

// initializeScalar returns the lines that initialize a variable, if it is of a derived type.
func (m *module) initializeScalar(local, kind string) []string {
	table := derivedType.ReplaceAllString(kind, "@${1}EXdtX$2")
	if table == kind || m.Line(table) < 0 {
		return nil
	}
	if !m.NVIDIA {
		table = "addrspacecast (ptr addrspace(1) " + table + " to ptr)"
	}
	m.Declare("declare void @__ferry_initialize_scalar(ptr, ptr)")
	return []string{
		fmt.Sprintf("  %s.address = %s", local, m.flat(local)),
		fmt.Sprintf("  call void @__ferry_initialize_scalar(ptr %s.address, ptr %s)", local, table),
	}
}
