package toolchain

import (
	"slices"
	"strings"
	"testing"
)

func TestClaccsOptionsDoNotReachClang(t *testing.T) {
	for option := range strings.FieldsSeq(`-fopenacc-fake-async-wait -Wno-openacc-and-cxx -Wno-error=openacc-and-cxx
		-fopenacc-implicit-worker -fno-openacc-implicit-worker -fopenacc-implicit-worker=none -fopenacc-implicit-worker=Vector
		-fopenacc-implicit-worker=outer -fopenacc-implicit-worker=vector-outer
		-fopenacc-implicit-vector -fno-openacc-implicit-vector -fopenacc-implicit-vector=none -fopenacc-implicit-vector=outer`) {
		command, err := prepare(t, nil, "-fopenacc a.c "+option)
		if err != nil || slices.Contains(command.Args, option) || command.Synchronous != (option == "-fopenacc-fake-async-wait") {
			t.Errorf("%s gave %q, synchronous: %t, %v", option, command.Args, command.Synchronous, err)
		}
	}
}

func TestABadValueOfClaccsOptionsIsRefused(t *testing.T) {
	for option, advice := range map[string]string{
		"-fopenacc-implicit-worker=gang":   "choose one of none, vector, outer, vector-outer",
		"-fopenacc-implicit-worker=":       "choose one of none, vector, outer, vector-outer",
		"-fopenacc-implicit-vector=vector": "choose one of none, outer",
		"-fopenacc-fake-async-wait=no":     "-fopenacc-fake-async-wait takes no value",
	} {
		if _, err := prepare(t, nil, "-fopenacc a.c "+option); err == nil || err.Error() != option+": "+advice {
			t.Errorf("%s gave %v", option, err)
		}
	}
}
