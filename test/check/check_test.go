// Package check tests ferry check on programs that clang has built.
package check

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"ferry/internal/tools/check/findings"
	"ferry/test/harness"
)

// check runs a program under ferry check, and returns what --json wrote too.
func check(t *testing.T, c harness.Command, flags ...string) (result harness.Result, outcome findings.Outcome) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "findings.json")
	c.Argv = slices.Concat([]string{"check", "--json", path}, flags, []string{"--"}, c.Argv)
	result = harness.Ferry(t, c)
	return result, readOutcome(t, path)
}

func readOutcome(t *testing.T, path string) (outcome findings.Outcome) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, &outcome)
	}
	if err != nil {
		t.Fatal(err)
	}
	return outcome
}

func sources(t *testing.T, pattern string) []string {
	t.Helper()
	found, err := filepath.Glob(pattern)
	if err != nil || len(found) == 0 {
		t.Fatalf("nothing matches %s: %v", pattern, err)
	}
	return found
}

// comment returns the words of a source's "// name:" line, or in Fortran its "! name:" line.
func comment(t *testing.T, source, name string) []string {
	t.Helper()
	text, err := os.ReadFile(source)
	if err != nil {
		t.Fatal(err)
	}
	if line := regexp.MustCompile(`(?m)^(?://|!) ` + name + `: (.*)$`).FindSubmatch(text); line != nil {
		return strings.Fields(string(line[1]))
	}
	return nil
}

// A build is one way to compile a test program. Each gives the checker different instructions.
type build struct {
	name  string
	clang int
	flags []string
}

var builds = []build{{"clang19-O2", 19, nil}, {"clang22-O0", 22, []string{"-O0"}}}

// compile uses plain clang, but Ferry's own command for Fortran and for a source whose flags have -fopenacc.
func (b build) compile(t *testing.T, source string) string {
	t.Helper()
	how := harness.Build{Source: source, Clang: b.clang, Target: harness.X86, Flags: slices.Concat(b.flags, comment(t, source, "flags"))}
	if filepath.Ext(source) == ".f90" {
		how.Ferry, how.Clang = true, 22
	}
	how.Ferry = how.Ferry || slices.Contains(how.Flags, "-fopenacc")
	return harness.Compile(t, how)
}

// Each program in faults has one bug. Its "// expect:" line has the kind, and then words of the report.
func TestEachFaultGetsOneFinding(t *testing.T) {
	for _, source := range sources(t, "faults/*.[cf]*") {
		for _, b := range builds {
			t.Run(filepath.Base(source)+"/"+b.name, func(t *testing.T) {
				t.Parallel()
				command, words := harness.Command{Argv: []string{b.compile(t, source)}, Dir: "faults"}, comment(t, source, "expect")
				if words[0] == "timeout" {
					command.Env = []string{"FERRY_TIMEOUT=500ms"}
				}
				result, outcome := check(t, command)
				result.WantFailure(t, words...)
				if outcome.Errors != 1 || outcome.Findings[0].Kind != words[0] {
					t.Fatalf("want one error, of the kind %s: %s", words[0], result)
				}
			})
		}
	}
}

// With these, a compiler loads the most that the program did not ask for.
var vectorBuilds = []build{{"clang22-native", 22, []string{"-O3", "-march=native", "-ffast-math"}}, {"clang19-no-g", 19, []string{"-g0"}}}

func wantNoFinding(t *testing.T, program string, flags ...string) {
	t.Helper()
	result, outcome := check(t, harness.Command{Argv: []string{program}, Env: []string{"OMP_TARGET_OFFLOAD=mandatory"}, Dir: "sound"}, flags...)
	if result.WantOK(t); outcome.Errors > 0 || !outcome.Checked || strings.Contains(result.Stderr, "host code of") {
		t.Fatalf("want a check with no error: %s", result)
	}
}

func TestSoundProgramsGetNoFinding(t *testing.T) {
	for _, source := range sources(t, "sound/*.[cf]*") {
		for i, b := range slices.Concat(builds, vectorBuilds) {
			if i > 0 && strings.Contains(source, "many_mappings") { // its size matters, and not its code
				break
			}
			t.Run(filepath.Base(source)+"/"+b.name, func(t *testing.T) {
				t.Parallel()
				wantNoFinding(t, b.compile(t, source))
			})
		}
	}
}

func TestOneStaleMappingIsFoundAmongMany(t *testing.T) {
	result, _ := check(t, harness.Command{Argv: []string{builds[0].compile(t, "sound/many_mappings.c"), "stale"}})
	result.WantFailure(t, "stale-data", "row[0]", "1 error")
}

func TestDeviceCodeAcrossLibrariesGetsNoFalseFinding(t *testing.T) {
	for _, name := range []string{"library_inline_scalar_is_one_within_a_kernel.cpp", "library_inline_array_written_in_one_kernel_is_named.cpp"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			source := harness.Path("test/programs/" + name)
			library := harness.Compile(t, harness.Build{Source: source, Flags: []string{"-DLIBRARY"}, Shared: true})
			wantNoFinding(t, harness.Compile(t, harness.Build{Source: source, Needs: []string{library}}),
				"--suppress", "stale-data:level") // one of them reads the host's copy, to see that it is another
		})
	}
}

// These are valid programs, written with no thought of the checker.
func TestTheProgramTestsGetNoFalseFinding(t *testing.T) {
	for _, name := range []string{
		"concurrent_maps_keep_every_update.c", "concurrent_maps_see_attached_pointer.c", "concurrent_taskwait_completes_nowait_targets.c",
		"is_present_only_inside_mapped_section.c", "mapper_array_is_unmapped_after_region.c",
		"static_objects_offload_before_and_after_main.cpp", "unified_memory_close_map_copies_back.c",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			source := harness.Path("test/programs/" + name)
			wantNoFinding(t, harness.Compile(t, harness.Build{Source: source, Clang: 19, Target: harness.X86, Flags: comment(t, source, "test-flags")}))
		})
	}
}
