package generated

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"ferry/internal/tools/check/findings"
	"ferry/test/harness"
)

const faultsPerProgram, faultsInFortran = 40, 20

// tally counts the faults of one kind. Only those that changed the result can count as named.
type tally struct{ planted, changed, named int }

// verdict is what became of one fault.
type verdict struct {
	change string // how the result changed, if it did
	named  bool
}

// FERRY_TEST_SEEDS chooses the programs. With -v, each miss is printed.
func TestTheCheckerNamesPlantedFaults(t *testing.T) {
	if os.Getenv("FERRY_TEST_DEVICES") != "" || os.Getenv("FERRY_TEST_PACK") != "" || os.Getenv("FERRY_TEST_BUNDLE") != "" {
		t.Skip("it needs the compilers, and chooses its own devices")
	}
	var lock sync.Mutex
	var tallies [1 + mistakes]tally
	t.Run("seed", func(t *testing.T) {
		for _, seed := range seeds(t, "1-4") {
			t.Run(strconv.Itoa(seed), func(t *testing.T) {
				t.Parallel()
				cases, verdicts := tryFaults(t, seed)
				lock.Lock()
				defer lock.Unlock()
				for n, v := range verdicts {
					for _, m := range []Mistake{noMistake, cases[n].Fault.Mistake} { // the first has the sums
						tallies[m].planted++
						tallies[m].changed += either(v.change != "", 1, 0)
						tallies[m].named += either(v.named, 1, 0)
					}
				}
			})
		}
	})
	for m := noMistake + 1; m <= mistakes; m++ {
		if t.Logf("%-17v %+v", m, tallies[m]); tallies[m].changed == 0 {
			t.Errorf("no %v changed a result", m)
		}
	}
	sums := tallies[noMistake]
	if t.Logf("%-17v %+v", "all", sums); 100*sums.named < 95*sums.changed {
		t.Errorf("the checker named %d of the %d faults that changed a result, which is under 95%%", sums.named, sums.changed)
	}
}

// plantedFlavorOf gives any six seeds in a row each pairing of dialect and language. Every fifth is optimized.
func plantedFlavorOf(seed int) Flavor {
	f := FlavorOf(seed, harness.X86.Clangs(), true, true)
	if seed%6 == 4 || seed%6 == 5 {
		f = FortranFlavorOf(seed, true, true)
	} else {
		f.CPlus, f.Complex = seed%6 >= 2, seed%6 < 2
	}
	f.Optimize = seed%5 == 3
	return f
}

func tryFaults(t *testing.T, seed int) (cases []*Case, verdicts []verdict) {
	flavor := plantedFlavorOf(seed)
	for n := range either(flavor.Fortran, faultsInFortran, faultsPerProgram) {
		cases = append(cases, Plant(flavor, seed, n))
	}
	folder, disguised := t.TempDir(), t.TempDir()
	if failed := build(t, flavor, cases, folder); failed != nil {
		t.Fatal(failed)
	}
	if err := os.CopyFS(disguised, os.DirFS(folder)); err != nil {
		t.Fatal(err)
	}
	disguise(t, disguised)
	for n, want := range reference(t, folder, len(cases)) {
		v, report := tryFault(t, folder, disguised, n, cases[n].Fault.Mistake, want)
		if verdicts = append(verdicts, v); v.change != "" && !v.named {
			source := Write(flavor, cases[n:n+1]).Text
			t.Logf("missed: the %v in case %d (%v), which %s\n%s\n%s", cases[n].Fault.Mistake, n, flavor, v.change, source, report)
		}
	}
	return cases, verdicts
}

// tryFault gives each run a process of its own, since a fault may damage what follows it.
func tryFault(t *testing.T, folder, disguised string, n int, mistake Mistake, want string) (v verdict, report string) {
	changeOn := func(device, folder string) (string, harness.Result, []findings.Finding) {
		result, alarms := runCases(t, folder, device, n, n+1)
		switch got := outputs(result); {
		case result.ExitCode != 0 || len(got) == 0:
			return fmt.Sprintf("%s on %s", crashed, device), result, alarms
		case got[0] != want:
			return fmt.Sprintf("%s on %s:\n%s", wrong, device, difference(want, got[0])), result, alarms
		}
		return "", result, alarms
	}
	if v.change, _, _ = changeOn("isolated", folder); v.change == "" {
		v.change, _, _ = changeOn(standIn, disguised)
	}
	if v.change == "" && !mistake.isRace() {
		return v, ""
	}
	change, result, alarms := changeOn(checker, folder)
	v.change = cmp.Or(v.change, change)
	v.named = v.change != "" && slices.ContainsFunc(alarms, func(f findings.Finding) bool {
		return f.Severity == findings.Error && slices.Contains(casesNamed(t, folder, f), n)
	})
	return v, clip(strings.ReplaceAll(result.Stderr, folder+string(filepath.Separator), ""))
}
