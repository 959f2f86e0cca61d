package generated

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"ferry/test/harness"
)

// Flang's time grows with the square of a file's procedures, so a Fortran program has fewer cases.
const casesPerProgram, casesInFortran = 100, 25

// TestPrograms takes these settings beside the harness's:
//
//	FERRY_TEST_SEEDS  the programs to try, as one seed or FIRST-LAST (default: 1-8)
//	FERRY_TEST_CASE   the only case of each to try; a bundle ignores it
func TestPrograms(t *testing.T) { testSeeds(t, "1-8", false) }

// TestFortran takes the same settings (default: 1-4).
func TestFortran(t *testing.T) { testSeeds(t, "1-4", true) }

func testSeeds(t *testing.T, usual string, inFortran bool) {
	devices := harness.Devices()
	if os.Getenv("FERRY_TEST_DEVICES") == "" && os.Getenv("FERRY_TEST_PEER") == "" {
		devices = slices.Concat(devices, []string{checker})
	}
	for _, seed := range seeds(t, usual) {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			t.Parallel()
			testProgram(t, seed, inFortran, devices)
		})
	}
}

// seeds returns those of FERRY_TEST_SEEDS, or else the usual ones.
func seeds(t *testing.T, usual string) (all []int) {
	first, last, isRange := strings.Cut(cmp.Or(os.Getenv("FERRY_TEST_SEEDS"), usual), "-")
	for seed := number(t, first); seed <= number(t, either(isRange, last, first)); seed++ {
		all = append(all, seed)
	}
	return all
}

// The CPU devices have no queues, so only a GPU's back end can run ahead.
func TestRunningAheadOverTheStandIn(t *testing.T) {
	if os.Getenv("FERRY_TEST_DEVICES") != "" || os.Getenv("FERRY_TEST_SEEDS") != "" {
		t.Skip("the devices or the seeds are chosen")
	}
	for _, seed := range []int{16, 17} {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			t.Parallel()
			testProgram(t, seed, false, []string{standIn})
		})
	}
}

func testProgram(t *testing.T, seed int, inFortran bool, devices []string) {
	disguised := devices[0] == standIn
	gpu := disguised || harness.TargetOf(devices[0]) == harness.SM90
	flavor := either(inFortran, FortranFlavorOf(seed, gpu, disguised), FlavorOf(seed, harness.X86.Clangs(), gpu, disguised))
	pack, bundle := os.Getenv("FERRY_TEST_PACK"), os.Getenv("FERRY_TEST_BUNDLE")
	first, count := 0, either(inFortran, casesInFortran, casesPerProgram)
	if only := os.Getenv("FERRY_TEST_CASE"); only != "" && pack == "" && bundle == "" {
		first, count = number(t, only), 1
	}
	cases := make([]*Case, count)
	for i := range cases {
		cases[i] = Draw(flavor, seed, first+i)
	}

	var failures []failure
	packed := filepath.Join("compiled", fmt.Sprint(either(inFortran, "fortran-", "generated-"), seed))
	switch {
	case pack != "":
		packProgram(t, flavor, cases, filepath.Join(pack, packed))
	case bundle != "":
		failures = compare(t, filepath.Join(bundle, packed), count, devices)
	default:
		failures = try(t, flavor, cases, devices)
	}
	if len(failures) == 0 {
		return
	}

	for _, f := range failures {
		t.Errorf("case %d %s on %s: %s", first+f.index, f.symptom, f.device, headline(f.detail))
	}
	f := failures[0]
	again := fmt.Sprintf("FERRY_TEST_DEVICES=%s FERRY_TEST_SEEDS=%d FERRY_TEST_CASE=%d go test ./test/generated -run %s",
		f.device, seed, first+f.index, either(inFortran, "Fortran", "Programs"))
	c := cases[f.index]
	if bundle == "" { // a bundle has no compiler
		c, f = shrinkFailure(t, flavor, c, f)
	}
	t.Errorf("this program (%s) %s on %s:\n%s\n%s\nTo repeat it: %s", flavor, f.symptom, f.device, Write(flavor, []*Case{c}).Text, f.detail, again)
}

func packProgram(t *testing.T, flavor Flavor, cases []*Case, folder string) {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		t.Fatal(err)
	}
	if failed := build(t, flavor, cases, folder); failed != nil {
		t.Fatal(failed)
	}
}

// shrinkFailure returns a smaller case with the same symptom, or c if the smaller one does not fail by itself.
func shrinkFailure(t *testing.T, flavor Flavor, c *Case, original failure) (*Case, failure) {
	alike := func(cases []*Case) []failure {
		failures := try(t, flavor, cases, []string{original.device})
		return slices.DeleteFunc(failures, func(f failure) bool { return f.symptom != original.symptom })
	}
	small := Shrink(flavor, c, func(candidates []*Case) (indexes []int) {
		for _, f := range alike(candidates) {
			indexes = append(indexes, f.index)
		}
		return indexes
	})
	if failures := alike([]*Case{small}); len(failures) > 0 {
		return small, failures[0]
	}
	return c, original
}

// headline returns the line of a failure's detail that says most.
func headline(detail string) string {
	lines := strings.Split(detail, "\n")
	index := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "error") })
	return lines[either(index >= 0, index, min(1, len(lines)-1))]
}

func number(t *testing.T, text string) int {
	t.Helper()
	n, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		t.Fatalf("FERRY_TEST_SEEDS must be a number or FIRST-LAST, and FERRY_TEST_CASE a number: %v", err)
	}
	return int(n)
}
