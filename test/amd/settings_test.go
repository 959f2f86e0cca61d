package amd

import (
	"testing"

	"ferry/test/harness"
)

func TestAGPUsTeamsChangeBetweenLaunches(t *testing.T) {
	t.Parallel()
	program := harness.Compile(t, harness.Build{Source: harness.Path("test/devices/testdata/teams.c"), Target: harness.GFX90A, Ferry: true})
	command := onRig("", program)
	command.Env = append(command.Env, "OMP_NUM_TEAMS_ALL=2", "OMP_NUM_TEAMS_DEV_0=3", "OMP_TEAMS_THREAD_LIMIT_DEV=64", "OMP_AVAILABLE_DEVICES=isa(gfx90a)[0]")
	harness.Run(t, "hsa", command).WantOK(t).WantStdout(t, "host 2x0, devices 3x64\nhost 6x0, devices 1x1\n")
}
