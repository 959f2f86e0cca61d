package generated

import (
	"slices"
	"strings"
	"testing"
)

func drawProgram(seed int) (Flavor, []*Case) {
	flavor := FlavorOf(seed, []int{19, 22}, false, false)
	cases := make([]*Case, casesPerProgram)
	for n := range cases {
		cases[n] = Draw(flavor, seed, n)
	}
	return flavor, cases
}

func TestASeedAlwaysGivesTheSameProgram(t *testing.T) {
	if first, second := Write(drawProgram(3)), Write(drawProgram(3)); first != second {
		t.Error("seed 3 gave two programs")
	}
}

// A rule that is too strict would remove a feature from every program, and no comparison would fail.
func TestTheDefaultSeedsReachEveryFeature(t *testing.T) {
	var text strings.Builder
	for seed := 1; seed <= 8; seed++ {
		text.WriteString(Write(drawProgram(seed)).Text)
	}
	features := []string{
		"= (long)-1;", "= (size_t)-", "LONG_MIN", "(double)NAN", "(address)0", "NULL", "int n = 0;",
		"static const ", "thread_local", "malloc", "extern const ", "declare target", "declare create", ".at[", "auto &",
		"template <", "auto v", "complex_double", "[&] {", "[&](int i)", "routine seq", "omp single",
		"firstprivate(", "map(present", "map(always", "target data", "target enter data", "target update from", "nowait depend(in",
		"acc data", "acc exit data", "acc update self", " present(", " async(1) wait(2)", "if(n < 0)", "if(target: n < 0)",
		"collapse(2)", "schedule(dynamic)", "atomic update",
	}
	for operator := sum; operator <= logicalOr; operator++ {
		features = append(features, "reduction("+operator.String()+":")
	}
	for _, form := range slices.Concat(openMPForms, openACCForms) {
		features = append(features, form.compute, form.loop, form.inner)
	}
	for _, feature := range features {
		if !strings.Contains(text.String(), feature) {
			t.Errorf("no program has %q", feature)
		}
	}
}

func TestShrinkingLeavesOnlyWhatTheFailureNeeds(t *testing.T) {
	flavor, cases := drawProgram(2)
	fails := func(c *Case) bool { return strings.Contains(Write(flavor, []*Case{c}).Text, "reduction(*:") }
	failing := func(candidates []*Case) (indexes []int) {
		for index, c := range candidates {
			if fails(c) {
				indexes = append(indexes, index)
			}
		}
		return indexes
	}
	indexes := failing(cases)
	if len(indexes) == 0 {
		t.Fatal("no case has a product")
	}
	for _, index := range indexes {
		small := Shrink(flavor, cases[index], failing)
		if !fails(small) || !flavor.allows(small) || len(small.Steps) != 1 || len(small.Steps[0].Region.Statements) != 1 || small.Length > 1 {
			t.Errorf("case %d became:\n%s", index, Write(flavor, []*Case{small}).Text)
		}
	}
}
