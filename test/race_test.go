package test

import (
	"os"
	"path/filepath"
	"testing"

	"ferry/test/harness"
)

func TestARaceInTheLibraryFailsTheProgram(t *testing.T) {
	if os.Getenv("FERRY_TEST_RACE") == "" {
		t.Skip("the library has no race detector; make test-race builds one that has")
	}
	program := harness.Compile(t, harness.Build{Source: "testdata/race.c"})
	library := filepath.Join(filepath.Dir(harness.Tree().Front(19)), "libferry.so")
	harness.Run(t, "cpu", harness.Command{Argv: []string{program, library}}).WantFailure(t, "DATA RACE", "ferryRaceOnPurpose")
}
