package process

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"ferry/test/harness"
)

func TestExitDuringOtherThreadsFirstConstructs(t *testing.T) {
	var programs []string
	for _, clang := range harness.X86.Clangs() {
		library := compileWith(t, clang, "exit.c", "-DLIBRARY")
		programs = append(programs, compileWith(t, clang, "exit.c"), compileWith(t, clang, "exit.c", "-DUSES_LIBRARY", library))
	}
	onEachCPUDevice(t, func(t *testing.T, device string) {
		random := rand.New(rand.NewPCG(1, 1))
		for run := range 160 {
			who, kind := []string{"main", "thread"}[run/4%2], strconv.Itoa(run/8%4)
			microseconds := strconv.Itoa(random.IntN([]int{3000, 30000}[random.IntN(2)]))
			result := harness.Run(t, device, harness.Command{Argv: []string{programs[run%len(programs)], who, kind, microseconds}}).WantOK(t)
			if result.Stderr != "" {
				t.Fatalf("want no complaint: %s", result)
			}
		}
	})
}
