package generated

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ferry/internal/tools/check/findings"
	"ferry/test/harness"
)

// check runs a program under ferry check. It returns each place's errors and warnings, but no notes.
func check(t *testing.T, c harness.Command) (result harness.Result, alarms []findings.Finding) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "findings.json")
	c.Argv = slices.Concat([]string{"check", "--json", path, "--"}, c.Argv)
	result = harness.Ferry(t, c)
	var outcome findings.Outcome
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, &outcome)
	}
	if err != nil {
		t.Fatalf("%v: %s", err, result)
	}
	for _, f := range outcome.Findings {
		if f.Severity != findings.Note {
			alarms = append(append(alarms, f), f.Also...)
		}
	}
	result.ExitCode = outcome.ExitStatus
	return result, alarms
}

// casesNamed returns the cases that hold a finding's places.
func casesNamed(t *testing.T, folder string, f findings.Finding) (cases []int) {
	t.Helper()
	for _, place := range []findings.Place{f.Construct, f.Access, f.Other, f.Origin} {
		if name := filepath.Base(place.File); strings.HasPrefix(name, "program.") {
			source, err := os.ReadFile(filepath.Join(folder, name))
			if err != nil {
				t.Fatal(err)
			}
			if n := CaseAt(string(source), place.Line); n >= 0 {
				cases = append(cases, n)
			}
		}
	}
	return cases
}

// falseAlarms blames an alarm that names no case on the first of the run.
func falseAlarms(t *testing.T, folder string, first int, alarms []findings.Finding) (failures []failure) {
	t.Helper()
	for _, f := range alarms {
		detail := fmt.Sprintf("%s: %s: %s\n%s", f.Severity, f.Kind, f.Message, strings.Join(f.Details, "\n"))
		failures = append(failures, failure{append(casesNamed(t, folder, f), first)[0], alarmed, checker, detail})
	}
	return failures
}
