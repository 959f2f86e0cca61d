package geometry

import (
	"testing"

	"ferry/internal/core/request"
	"ferry/internal/device"
	"ferry/internal/host/settings"
)

// fitsSixteen is a kernel of which each of 100 units holds 2,048 threads.
type fitsSixteen struct{}

func (fitsSixteen) MaxThreads() int          { return 512 }
func (fitsSixteen) Resident(threads int) int { return 100 * 2048 / threads }

func TestGridFollowsClausesSettingsAndTripCount(t *testing.T) {
	spmd, generic := request.Traits{Mode: request.SPMD}, request.Traits{Mode: request.Generic}
	sum := request.Traits{Mode: request.SPMD, MaxThreads: 128, ReductionBytes: 8, ReductionSlots: 1024}
	ownSum := request.Traits{Mode: request.SPMD, MaxThreads: 128, ReductionBytes: 8, OwnRuntime: true}
	ownGeneric := request.Traits{Mode: request.Generic, MaxThreads: 128, OwnRuntime: true}
	const long = 1600 * 128 * turnsToNarrow
	for _, c := range []struct {
		name                   string
		kernel                 request.Traits
		settings               settings.Teams
		teams, threads, shared uint32
		oneTeam                bool
		trips                  uint64
		wantTeams, wantThreads uint32
	}{
		{name: "a thread for each iteration", kernel: spmd, trips: 129, wantTeams: 2, wantThreads: 128},
		{name: "two waves", kernel: spmd, trips: 3200 * 128, wantTeams: 3200, wantThreads: 128},
		{name: "no more teams for more iterations", kernel: spmd, trips: 9000 * 128, wantTeams: 3200, wantThreads: 128},
		{name: "four iterations for each thread", kernel: spmd, trips: 20000 * 128, wantTeams: 5000, wantThreads: 128},
		{name: "two waves of wide teams", kernel: spmd, threads: 256, trips: 4000 * 256, wantTeams: 1600, wantThreads: 256},
		{name: "a long loop", kernel: spmd, trips: 1 << 40, wantTeams: 1600 * waves, wantThreads: 128},
		{name: "a reduction", kernel: request.Traits{Mode: request.SPMD, ReductionBytes: 8}, trips: 1 << 40, wantTeams: 1600, wantThreads: 128},
		{name: "a reduction just short of long", kernel: sum, trips: long - 1, wantTeams: 1600, wantThreads: 128},
		{name: "a long reduction", kernel: sum, trips: long, wantTeams: 3072, wantThreads: 64},
		{name: "its teams clause", kernel: sum, teams: 7, trips: long, wantTeams: 7, wantThreads: 128},
		{name: "its threads clause", kernel: sum, threads: 96, trips: long, wantTeams: 1600, wantThreads: 96},
		{name: "its shared memory", kernel: sum, shared: 1 << 14, trips: long, wantTeams: 1600, wantThreads: 128},
		{name: "its teams setting", kernel: sum, settings: settings.Teams{Count: 3}, trips: long, wantTeams: 3, wantThreads: 128},
		{name: "its threads setting", kernel: sum, settings: settings.Teams{Threads: 32}, trips: long, wantTeams: 6400, wantThreads: 32},
		{name: "a short reduction on Ferry's runtime", kernel: ownSum, trips: 1600 * 128, wantTeams: 800, wantThreads: 128},
		{name: "a long one", kernel: ownSum, trips: long, wantTeams: 1600, wantThreads: 128},
		{name: "one of large arrays", kernel: request.Traits{Mode: request.SPMD, ReductionBytes: 1 << 20, OwnRuntime: true}, trips: long, wantTeams: 64, wantThreads: 128},
		{name: "its main warp", kernel: ownGeneric, oneTeam: true, wantTeams: 1, wantThreads: 160},
		{name: "its main warp and a clause", kernel: ownGeneric, teams: 1, threads: 3, wantTeams: 1, wantThreads: 35},
		{name: "no loop in the kernel", kernel: request.Traits{Mode: request.SPMDNoLoop}, trips: 1 << 30, wantTeams: 1 << 23, wantThreads: 128},
		{name: "a team for each iteration", kernel: generic, trips: 129, wantTeams: 129, wantThreads: 128},
		{name: "no trip count", kernel: spmd, wantTeams: 1600, wantThreads: 128},
		{name: "no teams construct", kernel: generic, oneTeam: true, wantTeams: 1, wantThreads: 128},
		{name: "clauses", kernel: spmd, settings: settings.Teams{Count: 3}, teams: 7, threads: 40, trips: 1, wantTeams: 7, wantThreads: 40},
		{name: "the serial warp", kernel: generic, teams: 1, threads: 64, wantTeams: 1, wantThreads: 96},
		{name: "the registers' limit", kernel: spmd, teams: 1, threads: 1024, wantTeams: 1, wantThreads: 512},
		{name: "the compiled limit", kernel: request.Traits{Mode: request.SPMD, MaxThreads: 64}, trips: 65, wantTeams: 2, wantThreads: 64},
		{name: "settings", kernel: spmd, settings: settings.Teams{Count: 3, Threads: 32}, trips: 1000, wantTeams: 3, wantThreads: 32},
	} {
		sh := New(c.kernel, fitsSixteen{}, &device.Info{Units: 100, WarpSize: 32, MaxThreads: 1024}, c.settings, 0)
		teams, threads := sh.Grid(&request.Launch{Teams: [3]uint32{c.teams}, Threads: [3]uint32{c.threads}, OneTeam: c.oneTeam, SharedBytes: c.shared, TripCount: c.trips})
		if teams != [3]uint32{c.wantTeams, 1, 1} || threads != [3]uint32{c.wantThreads, 1, 1} {
			t.Errorf("%s: got %v teams of %v, want %d of %d", c.name, teams, threads, c.wantTeams, c.wantThreads)
		}
	}
}

func TestNarrowTeamsFillTheGPUOrAreNotUsed(t *testing.T) {
	for _, c := range []struct{ narrowResident, usualResident, want uint32 }{
		{4224, 2112, 4096},
		{1920, 960, 1920},
		{512, 256, 512},
		{1056, 1056, 0},
	} {
		if got := narrowTeams(c.narrowResident, c.usualResident, 1024); got != c.want {
			t.Errorf("%+v: got %d teams", c, got)
		}
	}
}

func TestAGridIsCutToWhatTheGPUCanCountUnlessThatLosesIterations(t *testing.T) {
	info := &device.Info{Units: 100, WarpSize: 64, MaxThreads: 1024, MaxGridThreads: 1<<32 - 1}
	for mode, want := range map[request.Mode]uint32{request.SPMD: 1<<24 - 1, request.SPMDNoLoop: 1 << 30, request.Bare: 1 << 30} {
		sh := New(request.Traits{Mode: mode}, fitsSixteen{}, info, settings.Teams{}, 0)
		if teams, threads := sh.Grid(&request.Launch{Teams: [3]uint32{1 << 30}, Threads: [3]uint32{256}}); teams[0] != want || threads[0] != 256 {
			t.Errorf("mode %v gets %v teams of %v, want %d", mode, teams, threads, want)
		}
	}
}
