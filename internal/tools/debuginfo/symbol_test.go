package debuginfo

import (
	"strings"
	"testing"
)

func TestDemangleGivesTheFunctionAsWritten(t *testing.T) {
	for symbol, want := range map[string]string{
		"main":                                  "main",
		"__omp_offloading_fe00_1a2b_main_l13":   "main",
		"__omp_offloading_1_2_fill_l2_cache_l7": "fill_l2_cache",
		"__omp_offloading_1_2_main_l13_1":       "main",
		"__omp_offloading_1_2__ZN4heat6SolverIdE4stepEi_l40_debug__.omp_outlined": "heat::Solver<double>::step",
		"__omp_offloading_1_2__QMgridPsmooth_l9":                                  "grid::smooth",
		"__omp_offloading_broken":                                                 "__omp_offloading_broken",
	} {
		if got := Demangle(symbol); got != want {
			t.Errorf("Demangle(%q) = %q, want %q", symbol, got, want)
		}
	}
}

func TestParseItemFindsTheVariableAndItsSteps(t *testing.T) {
	for text, want := range map[string]string{
		"grid":                         "grid",
		"sim::état.rows[f(a[1]):n]":    "état rows []",
		"(*mesh).rows[i]->cells[0:n]":  "mesh [] rows [] cells []",
		"this[:1]":                     "this []",
		"([3][4])p":                    "",
		strings.Repeat("(", 100) + "a": "",
	} {
		got, steps := parseItem(text, 0)
		for _, s := range steps {
			if got += " " + s.member; s.member == "" {
				got += "[]"
			}
		}
		if got != want {
			t.Errorf("parseItem(%q) = %q, want %q", text, got, want)
		}
	}
}

func FuzzParsersTakeAnyText(f *testing.F) {
	f.Add("(*mesh).rows[i]->cells[0:n]")
	f.Add("__omp_offloading_1_2__ZN4heat6SolverIdE4stepEi_l40")
	f.Fuzz(func(t *testing.T, text string) {
		if variable, _ := parseItem(text, 0); !strings.Contains(text, variable) {
			t.Errorf("%q has no variable %q", text, variable)
		}
		if function, _, _ := ParseKernel(text); !strings.Contains(text, function) {
			t.Errorf("%q has no function %q", text, function)
		}
	})
}
