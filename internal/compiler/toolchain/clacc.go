package toolchain

import (
	"fmt"
	"slices"
	"strings"
)

const fakeAsyncWait = "-fopenacc-fake-async-wait"

// Build systems that see clang assume Clacc, the OpenACC compiler built on it, and pass its options. Those about
// implicit clauses change nothing, since Ferry always gives a gang's threads to a loop that can use them.
var (
	claccSwitches = []string{
		fakeAsyncWait, "-fopenacc-implicit-worker", "-fno-openacc-implicit-worker",
		"-fopenacc-implicit-vector", "-fno-openacc-implicit-vector", "-Wno-openacc-and-cxx", "-Wno-error=openacc-and-cxx",
	}
	claccChoices = map[string][]string{
		"-fopenacc-implicit-worker": {"none", "vector", "outer", "vector-outer"},
		"-fopenacc-implicit-vector": {"none", "outer"},
	}
)

func isClaccOption(arg string) bool {
	name, _, _ := strings.Cut(arg, "=")
	return slices.Contains(claccSwitches, arg) || slices.Contains(claccSwitches, name)
}

func checkClaccOption(arg string) error {
	name, value, _ := strings.Cut(arg, "=")
	switch choices := claccChoices[name]; {
	case slices.Contains(claccSwitches, arg), slices.Contains(choices, strings.ToLower(value)):
		return nil
	case choices == nil:
		return fmt.Errorf("%s: %s takes no value", arg, name)
	default:
		return fmt.Errorf("%s: choose one of %s", arg, strings.Join(choices, ", "))
	}
}
