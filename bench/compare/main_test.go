package main

import (
	"math"
	"strings"
	"testing"
)

var sample = []row{
	{"time", "us", 10, 40, math.NaN(), 9.25},
	{"rate<1>", "GB/s", 1800, 200, 210, math.NaN()},
	{"aborted", "us", 0.5, math.NaN(), math.NaN(), math.NaN()},
}

func TestTableComparesTimesAndRatesAndLeavesOutFailures(t *testing.T) {
	got := table(sample)
	for _, want := range []string{"| 10.0 | 40.0 | - | 9.25 | 4.00 |", "| 1800 | 200 | 210 | - | 9.00 |", "| 0.50 | - | - | - | - |", "is 6.00."} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
}

func TestChartKeepsNamesAsText(t *testing.T) {
	if got := drawChart(sample); !strings.Contains(got, "rate&lt;1&gt;") || strings.Contains(got, "aborted") || strings.Contains(got, "%!") {
		t.Errorf("the chart is\n%s", got)
	}
}
