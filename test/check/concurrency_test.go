package check

import (
	"strings"
	"testing"

	"ferry/test/harness"
)

func TestTheSourceTellsAnAtomicLoadOrStoreFromAPlainOne(t *testing.T) {
	for _, b := range builds {
		result, outcome := check(t, harness.Command{Argv: []string{b.compile(t, "testdata/flag.c")}, Dir: "testdata"})
		if result.WantOK(t); outcome.Errors > 0 {
			t.Errorf("want no error: %s", result)
		}
	}
}

func TestARaceIsReportedAlikeOnOneCoreAndOnAll(t *testing.T) {
	for _, name := range []string{"shared_temporary.c", "iterations_depend.c", "two_queues.c", "host_writes_before_wait.c"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			program := builds[0].compile(t, "faults/"+name)
			first, _ := check(t, harness.Command{Argv: []string{program}})
			for range 3 {
				if again, _ := check(t, harness.Command{Argv: []string{"taskset", "-c", "0", program}}); again.Stderr != first.WantFailure(t).Stderr {
					t.Fatalf("first %s\nand on one core %s", first, again)
				}
			}
		})
	}
}

func TestAPartOfTheCheckCanBeSkipped(t *testing.T) {
	for name, part := range map[string]string{"shared_temporary.c": "Races", "host_reads_its_stack.c": "host"} {
		result, _ := check(t, harness.Command{Argv: []string{builds[0].compile(t, "faults/"+name)}}, "--skip", part)
		result.WantSuccess(t).WantStderr(t, "0 errors")
	}
	harness.Ferry(t, harness.Command{Argv: []string{"check", "--skip", "waits", "--", "true"}}).WantFailure(t, `"waits" is no part`)
}

func TestAFortranKernelGetsTheTeamsThatTheSettingGives(t *testing.T) {
	program := builds[1].compile(t, "testdata/teams.f90")
	result, _ := check(t, harness.Command{Argv: []string{program}, Env: []string{"OMP_NUM_TEAMS=3"}})
	result.WantSuccess(t).WantStdout(t, "3 teams")
}

func TestALeakThatHoldsAResultIsNotToBeReleased(t *testing.T) {
	result, _ := check(t, harness.Command{Argv: []string{builds[0].compile(t, "testdata/unfetched.c")}})
	if result.WantSuccess(t).WantStderr(t, "map(from: result)"); strings.Contains(result.Stderr, "release") {
		t.Errorf("the advice would lose the result: %s", result)
	}
}

func TestAResultThatNothingReadsIsANoteAndScratchIsNothing(t *testing.T) {
	result, _ := check(t, harness.Command{Argv: []string{builds[0].compile(t, "testdata/unread.c")}})
	result.WantSuccess(t).WantStderr(t, "note: lost-write: the kernel at unread.c:4 in main wrote to result", "0 errors, 1 note")
}
