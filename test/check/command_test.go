package check

import (
	"path/filepath"
	"testing"

	"ferry/internal/tools/check/findings"
	"ferry/test/harness"
)

func mistake(t *testing.T, name string) harness.Command {
	t.Helper()
	return harness.Command{Argv: []string{builds[0].compile(t, harness.Path("examples/mistakes/silent.c")), name}}
}

func TestJSONHasTheLinesOfAFinding(t *testing.T) {
	result, outcome := check(t, mistake(t, "dangle"))
	if result.ExitCode != 1 || outcome.ExitStatus != 0 || len(outcome.Findings) != 1 {
		t.Fatalf("%+v: %s", outcome, result)
	}
	f := outcome.Findings[0]
	lines := [...]int{f.Origin.Line, f.Construct.Line, f.Access.Line}
	if f.Kind != findings.UseAfterFree || f.Variable != "values[0:n]" || lines != [...]int{13, 15, 16} || f.Construct.Function != "dangle" {
		t.Errorf("got %+v", f)
	}
}

func TestALeakIsOnlyANote(t *testing.T) {
	result, outcome := check(t, mistake(t, "keep"))
	if result.WantSuccess(t).WantStderr(t, "note: leak: values[0:n]", "silent.c:40"); outcome.Notes != 1 {
		t.Errorf("got %+v", outcome)
	}
}

func TestSuppressedFindingsDoNotFail(t *testing.T) {
	file := harness.WriteFile(t, "known bugs.txt", "\ufeff# scratch\r\nLost-Write: silent.c:35\r\n")
	for _, flags := range [][]string{{"--suppress", "lost-write"}, {"--suppress", "*:drop"}, {"--suppress", "leak", "--suppressions", file}} {
		result, outcome := check(t, mistake(t, "drop"), flags...)
		if result.WantSuccess(t); outcome.Suppressed != 1 || len(outcome.Findings) != 0 {
			t.Errorf("%+v: %s", outcome, result)
		}
	}
	result, _ := check(t, mistake(t, "drop"), "--suppress", "lost-write:silent.c:36", "--suppress", "leak")
	result.WantFailure(t, "lost-write")
}

func TestFindingsOfChildProcessesCount(t *testing.T) {
	program := mistake(t, "").Argv[0]
	result, outcome := check(t, harness.Command{Argv: []string{"sh", "-c", `"$0" drop; "$0" forget; exit 7`, program}})
	if result.ExitCode != 7 || outcome.Errors != 2 {
		t.Errorf("%+v: %s", outcome, result)
	}
}

// On another host of a job the log is out of reach.
func TestAProgramThatCannotLogFailsByItself(t *testing.T) {
	command := mistake(t, "drop")
	command.Env = []string{findings.LogVariable + "=" + filepath.Join(t.TempDir(), "elsewhere")}
	harness.Run(t, "isolated", command).WantFailure(t, "lost-write")
}

func TestEachRankWritesItsOwnJSON(t *testing.T) {
	command := mistake(t, "drop")
	command.Argv = append([]string{"check", "--json", "found.json", "--"}, command.Argv...)
	command.Dir, command.Env = t.TempDir(), []string{"PMI_RANK=3"}
	harness.Ferry(t, command).WantFailure(t, "in rank 3 on")
	f := readOutcome(t, filepath.Join(command.Dir, "found.rank-3.json")).Findings[0]
	if f.Rank == nil || *f.Rank != 3 || f.Host == "" {
		t.Errorf("got %+v", f)
	}
}

func TestWhatCannotBeCheckedIsRefused(t *testing.T) {
	forGPU := harness.Compile(t, harness.Build{Source: "faults/lost_result.c", Target: harness.SM90})
	for want, arguments := range map[string][]string{
		"sm_90, and checking needs an x86-64 image": {forGPU},
		"nothing was checked":                       {"true"},
		`"lost" does not start with a kind`:         {"--suppress", "lost", "true"},
		"--suppressions: open absent":               {"--suppressions", "absent", "true"},
		"is a directory":                            {"--suppressions", t.TempDir(), "true"},
		"UTF-16 or binary":                          {"--suppressions", harness.WriteFile(t, "wide.txt", "\xff\xfe*\x00\n\x00"), "true"},
		"--json: open absent/":                      {"--json", "absent/found.json", "true"},
		"--devices: 0":                              {"--devices", "0", "true"},
		"no program named":                          nil,
	} {
		harness.Ferry(t, harness.Command{Argv: append([]string{"check"}, arguments...)}).WantFailure(t, want)
	}
}
