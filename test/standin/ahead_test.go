package standin_test

import (
	"fmt"
	"strings"
	"testing"

	"ferry/test/harness"
	"ferry/test/standin"
)

const runAhead = "FERRY_RUN_AHEAD=on"

func stepsOutput(before, after string) string {
	return fmt.Sprintf("before: %s\nafter: %s\n400 steps\n", before, after)
}

func TestTheHostRunsAheadUntilTheProgramCouldTell(t *testing.T) {
	program := standin.Disguise(t, compile(t, "ahead.c", harness.X86), 90)
	for what, after := range map[string]string{
		"nothing": "ahead", "freed memory": "ahead", "presence": "ahead",
		"clock": "in step", "device memory": "in step", "pinned memory": "in step", "managed memory": "in step",
		"mapped pointer": "in step", "use_device_ptr": "in step",
	} {
		t.Run(what, func(t *testing.T) {
			c := harness.Command{Argv: []string{program, what}, Env: []string{runAhead}}
			wantOutput(t, standin.Driver{}.Run(t, c), stepsOutput("ahead", after))
		})
	}
}

func TestTheHostStaysInStepWhereSafetyCannotBeShown(t *testing.T) {
	plain := standin.Disguise(t, compile(t, "ahead.c", harness.X86), 90)
	for name, c := range map[string]struct {
		program, setting string
		driver           standin.Driver
	}{
		"by default":                  {plain, "", standin.Driver{}},
		"a GPU that reaches the host": {plain, runAhead, standin.Driver{ReachesHost: true}},
		"another user of the driver":  {standin.Disguise(t, compile(t, "ahead.c", harness.X86, "-DUSES_DRIVER"), 90), runAhead, standin.Driver{}},
		"printf":                      {compile(t, "ahead.c", harness.SM90AndX86, "-DPRINTS"), runAhead, standin.Driver{}},
	} {
		t.Run(name, func(t *testing.T) {
			result := c.driver.Run(t, harness.Command{Argv: []string{c.program, "nothing"}, Env: strings.Fields(c.setting)})
			wantOutput(t, result, stepsOutput("in step", "in step"))
		})
	}
}

func TestTheFlagOfFerryRunOverridesTheSetting(t *testing.T) {
	program := standin.Disguise(t, compile(t, "ahead.c", harness.X86), 90)
	for _, c := range []struct{ flag, setting, pace string }{
		{"--run-ahead", "FERRY_RUN_AHEAD=off", "ahead"},
		{"--run-ahead=false", runAhead, "in step"},
	} {
		result := harness.Ferry(t, harness.Command{Argv: []string{"run", c.flag, "--", program, "nothing"}, Env: append(standin.Driver{}.Env(t), c.setting)})
		wantOutput(t, result, stepsOutput(c.pace, c.pace))
	}
}

func TestAFaultOfAKernelThatWasLeftRunningNamesItsRegion(t *testing.T) {
	const illegalAddress = 700
	c := harness.Command{Argv: []string{standin.Disguise(t, compile(t, "ahead.c", harness.X86), 90), "nothing"}, Env: []string{runAhead}}
	wantReport(t, standin.Driver{Fail: "cuEventQuery:5", Error: illegalAddress}.Run(t, c), "ahead.c:21", "illegal memory access")
}
