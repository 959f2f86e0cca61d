package mpi

import (
	"os"
	"strings"
	"testing"

	"ferry/test/harness"
)

func TestCheckFindsNothingInTheExample(t *testing.T) {
	for _, m := range implementations {
		t.Run(m.name, func(t *testing.T) {
			m.run(t, nil, "check", "--", m.halo(t)).WantOK(t).WantStdout(t, allOnDevices)
		})
	}
}

func TestAFindingNamesItsRankAndHost(t *testing.T) {
	host, _ := os.Hostname()
	program := harness.Compile(t, harness.Build{Source: "testdata/one_rank_forgets.c"})
	for _, m := range implementations {
		t.Run(m.name, func(t *testing.T) {
			result := m.run(t, nil, "check", "--", program, "2").WantFailure(t, "rank 2 on "+host, "cells")
			if strings.Count(result.Stderr, "out-of-bounds:") != 1 {
				t.Errorf("want one finding: %s", result)
			}
		})
	}
}
