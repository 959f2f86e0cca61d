package test

import (
	"testing"

	"ferry/test/harness"
)

func TestPythonLoadsAndUnloadsLibrariesWhileThreadsOffload(t *testing.T) {
	t.Parallel()
	for _, device := range harness.Devices() {
		t.Run(device, func(t *testing.T) {
			library := func(flag string) string {
				return harness.Compile(t, harness.Build{Source: "testdata/twice.c", Target: harness.TargetOf(device), Shared: true, Flags: []string{flag}})
			}
			argv := []string{"python3", "testdata/reload.py", library("-DKEPT"), library("-DRELOADED")}
			harness.Run(t, device, harness.Command{Argv: argv}).WantOK(t)
		})
	}
}
