package check

import (
	"slices"
	"strings"
	"testing"

	"ferry/internal/tools/check/findings"
	"ferry/test/harness"
)

func program(t *testing.T, b build, name string) harness.Command {
	t.Helper()
	return harness.Command{Argv: []string{b.compile(t, "testdata/"+name)}}
}

// accessLines returns, in order, the lines of all errors' places in an outcome.
func accessLines(outcome findings.Outcome) (lines []int) {
	for _, f := range outcome.Findings {
		for _, place := range append(f.Also, f) {
			if place.Severity == findings.Error {
				lines = append(lines, place.Access.Line)
			}
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

func TestEachCauseIsOneErrorThatKeepsItsPlaces(t *testing.T) {
	for _, b := range builds {
		result, outcome := check(t, program(t, b, "three_short_buffers.c"))
		result.WantFailure(t, "three_short_buffers.c:20", "3 errors")
		if strings.Count(result.Stderr, "ferry: error:") != 3 || !slices.Equal(accessLines(outcome), []int{12, 13, 14, 18, 19, 20}) {
			t.Errorf("%+v: %s", outcome, result)
		}
	}
}

func TestASuppressedPlaceHidesNoOther(t *testing.T) {
	result, outcome := check(t, program(t, builds[1], "three_short_buffers.c"), "--suppress", "*:three_short_buffers.c:10", "--suppress", "*:three_short_buffers.c:19")
	if outcome.Errors != 2 || !slices.Equal(accessLines(outcome), []int{18, 20}) {
		t.Errorf("%+v: %s", outcome, result)
	}
}

func wantLastLine(t *testing.T, result harness.Result, text string) {
	t.Helper()
	lines := strings.Split(strings.TrimSpace(result.WantFailure(t).Stderr), "\n")
	if !strings.Contains(lines[len(lines)-1], text) {
		t.Errorf("want %q in the last line: %s", text, result)
	}
}

func TestDeathByASignalIsTold(t *testing.T) {
	result, outcome := check(t, harness.Command{Argv: []string{"sh", "-c", `"$0"; kill -KILL $$`, mistake(t, "").Argv[0]}})
	if wantLastLine(t, result, "killed by signal SIGKILL"); outcome.Signal != "SIGKILL" || outcome.ExitStatus != 137 {
		t.Errorf("got %+v", outcome)
	}
}

func TestUnrecordedFindingsAreTold(t *testing.T) {
	for name, command := range map[string]harness.Command{
		"full":    program(t, builds[0], "no_room.c"),
		"removed": {Argv: []string{"sh", "-c", `rm "$FERRY_CHECK"`}},
		"cut":     {Argv: []string{"sh", "-c", `printf '{"kind' >>"$FERRY_CHECK"`}},
		"absent":  {Argv: []string{"true"}, Env: []string{"TMPDIR=" + t.TempDir() + "/absent"}},
	} {
		result, outcome := check(t, command)
		if wantLastLine(t, result, "be recorded"); outcome.Unrecorded == "" {
			t.Errorf("%s: got %+v", name, outcome)
		}
	}
}

func TestFortranArraysAreNamed(t *testing.T) {
	for _, b := range []build{{name: "OpenMP"}, {name: "OpenACC", flags: []string{"-fopenacc"}}} {
		t.Run(b.name, func(t *testing.T) {
			t.Parallel()
			result, outcome := check(t, program(t, b, "names.f90"))
			var names []string
			for _, f := range outcome.Findings {
				names = append(names, f.Variable)
			}
			if slices.Sort(names); !slices.Equal(names, []string{"aimed", "dummy", "g%cells", "g%edges", "h%fixed", "heat", "shared"}) {
				t.Errorf("got %q: %s", names, result)
			}
		})
	}
}
