package diagnose

import (
	"fmt"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"ferry/internal/core/offload"
)

// mostSymbols is how many symbols a report lists.
const mostSymbols = 5

func hostSymbol(e *offload.HostSymbolError) Report {
	var listed []string
	for _, name := range e.Names[:min(len(e.Names), mostSymbols)] {
		listed = append(listed, demangle.Filter(name))
	}
	list := strings.Join(listed, ", ")
	if more := len(e.Names) - len(listed); more > 0 {
		list += fmt.Sprintf(" and %d more", more)
	}
	return Report{
		Kind:    "host-symbol",
		What:    fmt.Sprintf("device code of %s uses %s, of which %s has no device version", e.User, list, e.Holder),
		Details: []string{"the host's version does not follow the device's data, and this would not link for a GPU"},
		Fix:     "put the definition in `declare target`, and build " + e.Holder + " with the offload flags",
	}
}

func splitVariable(e *offload.SplitVariableError) Report {
	name := demangle.Filter(e.Name)
	detail := "the copies agree between kernels, but within one kernel the code of each does not see what the other writes"
	if e.Lost {
		detail = "it changed the same bytes in two copies, so one of the changes would be lost"
	}
	return Report{
		Kind:    "split-variable",
		What:    fmt.Sprintf("a kernel wrote %s, of which %s and %s each have a device copy", name, e.Libraries[0], e.Libraries[1]),
		Details: []string{detail},
		Fix:     "if one kernel uses it in both, define " + name + " in one source file, and declare it extern elsewhere",
	}
}
