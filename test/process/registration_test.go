package process

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"ferry/test/harness"
)

func registration(process string) string {
	return fmt.Sprintf("/dev/shm/__KMP_REGISTERED_LIB_%s_%d", process, os.Getuid())
}

func TestNoEndingLeavesLibompsRegistration(t *testing.T) {
	program := compile(t, "registration.c", "-fopenmp-version=51")
	onEachCPUDevice(t, func(t *testing.T, device string) {
		for ending, report := range map[string]string{"return": "", "report": "not-present", "fault": "null-pointer", "fork": "fork"} {
			result := harness.Run(t, device, harness.Command{Argv: []string{program, ending}}).WantStderr(t, report)
			processes := strings.Fields(strings.TrimSuffix(result.Stdout, "ok\n"))
			if len(processes) < 2 {
				t.Fatalf("no process was named: %s", result)
			}
			for _, process := range processes {
				if _, err := os.Stat(registration(process)); err == nil {
					t.Errorf("%s: %s is left", ending, registration(process))
				}
			}
		}
	})
}

func TestAnEmptyRegistrationOfAnEarlierProcessIsHarmless(t *testing.T) {
	program := compile(t, "registration.c", "-fopenmp-version=51")
	planter := harness.Compile(t, harness.Build{Source: "testdata/plant.c", Target: harness.Host, Shared: true})
	onEachCPUDevice(t, func(t *testing.T, device string) {
		result := harness.Run(t, device, harness.Command{Argv: []string{program, "return"}, Env: []string{"LD_AUDIT=" + planter}}).WantOK(t)
		if want := map[string]int{"cpu": 1, "isolated": 2}[device]; strings.Count(result.Stderr, "planted") != want {
			t.Errorf("want a file for each of %d processes: %s", want, result)
		}
	})
}
