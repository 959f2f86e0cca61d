package devices

import (
	"testing"

	"ferry/test/harness"
	"ferry/test/standin"
)

// roomForTeams lets libomp start more threads than the machine has processors.
const roomForTeams = "KMP_TEAMS_THREAD_LIMIT=64"

func TestEachDeviceHasItsOwnTeams(t *testing.T) {
	t.Parallel()
	env := []string{roomForTeams, "OMP_NUM_TEAMS=2", "OMP_NUM_TEAMS_DEV=3", "OMP_NUM_TEAMS_DEV_1=5", "OMP_TEAMS_THREAD_LIMIT_ALL=4", "OMP_TEAMS_THREAD_LIMIT_DEV_1=1"}
	for _, clang := range harness.X86.Clangs() {
		program := harness.Compile(t, harness.Build{Source: "testdata/teams.c", Ferry: true, Clang: clang})
		for _, kind := range harness.CPUDevices {
			result := harness.Run(t, kind+","+kind, harness.Command{Argv: []string{program}, Env: env})
			if result.WantOK(t).WantStdout(t, "host 2x4, devices 3x4 5x1\nhost 6x4, devices 1x1 5x1\n"); result.Stderr != "" {
				t.Errorf("want no message: %s", result)
			}
		}
		checked := harness.Ferry(t, harness.Command{Argv: []string{"check", "--", program}, Env: env})
		checked.WantOK(t).WantStdout(t, "host 2x4, devices 3x4\nhost 6x4, devices 1x1\n")
	}
}

func TestBadTeamsAreNamed(t *testing.T) {
	t.Parallel()
	program := harness.Compile(t, harness.Build{Source: "testdata/teams.c", Ferry: true})
	run := func(arguments ...string) harness.Result {
		return harness.Run(t, "cpu", harness.Command{Argv: append([]string{program}, arguments...), Env: []string{"OMP_NUM_TEAMS_DEV_0=few"}})
	}
	run("0", "1", "0").WantSuccess(t).WantStderr(t, `OMP_NUM_TEAMS_DEV_0="few": expected a whole number`)
	run("-3", "1", "0").WantFailure(t, "omp_set_device_num_teams was given -3 teams")
	run("1", "0", "0").WantFailure(t, "omp_set_device_teams_thread_limit was given 0 threads")
	run("1", "1", "7").WantFailure(t, "bad-device", "device 7")
}

func TestAvailableDevicesAreChosenAndOrdered(t *testing.T) {
	t.Parallel()
	program := harness.Compile(t, harness.Build{Source: "testdata/available.c", Ferry: true})
	run := func(list string) harness.Result {
		return harness.Run(t, "cpu,cpu,isolated", harness.Command{Argv: []string{program}, Env: []string{"OMP_AVAILABLE_DEVICES=" + list}})
	}
	run("uid(isolated-2), ARCH(x86_64)").WantStdout(t, "offloaded: isolated-2 cpu-0 cpu-1.")
	run("*[1]").WantStdout(t, "offloaded: cpu-1.")
	run("kind(gpu)").WantStdout(t, "on the host:.").WantStderr(t, "ferry: warning", `OMP_AVAILABLE_DEVICES="kind(gpu)" matches none`)
	run("0,1").WantStdout(t, "offloaded: cpu-0 cpu-1 isolated-2.").WantStderr(t, `OMP_AVAILABLE_DEVICES="0,1": expected * or a trait`)
}

func TestAvailableDevicesChoosesAmongGPUsOrTheCPU(t *testing.T) {
	t.Parallel()
	program := harness.Compile(t, harness.Build{Source: "testdata/available.c", Ferry: true})
	driver := standin.Driver{GPUs: []int{80, 86, 80}}
	_, calls := driver.Trace(t, harness.Command{Argv: []string{standin.Disguise(t, program, 80)}, Env: []string{"OMP_AVAILABLE_DEVICES=vendor(nvidia)&&!isa(sm_80),*"}})
	if launches := calls.Named("cuLaunchKernel"); len(launches) != 1 || launches[0].GPU != 1 {
		t.Errorf("want one launch on GPU 1, got %v", launches)
	}
	both := harness.Compile(t, harness.Build{Source: "testdata/available.c", Ferry: true, Target: harness.SM90})
	standin.Driver{}.Run(t, harness.Command{Argv: []string{both}, Env: []string{"OMP_AVAILABLE_DEVICES=kind(cpu)"}}).WantStdout(t, "offloaded: cpu-0.")
}
