package mpi

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ferry/test/harness"
)

func TestEachRankWritesAProfileAndMergeJoinsThem(t *testing.T) {
	host, _ := os.Hostname()
	for _, m := range implementations {
		t.Run(m.name, func(t *testing.T) {
			job := filepath.Join(t.TempDir(), "my job")
			m.run(t, nil, "profile", "--device", "cpu", "-o", job, "--", m.halo(t)).
				WantOK(t).WantStdout(t, allOnDevices).WantStderr(t, "rank 0 on "+host, "ferry profile --merge")
			harness.Ferry(t, harness.Command{Argv: []string{"profile", "--merge", job}}).WantSuccess(t).WantStdout(t, "4 processes", "halo.c:")
			for rank := range 4 {
				for _, file := range []string{"report.html", "trace.json", fmt.Sprintf("rank-%d/report.html", rank)} {
					text, err := os.ReadFile(filepath.Join(job, file))
					if name := fmt.Sprintf("rank %d on %s", rank, host); err != nil || !strings.Contains(string(text), name) {
						t.Errorf("%s does not name %s: %v", file, name, err)
					}
				}
			}
		})
	}
}
