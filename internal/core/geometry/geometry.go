// Package geometry chooses how many teams and threads run a kernel.
package geometry

import (
	"cmp"
	"math"

	"ferry/internal/core/request"
	"ferry/internal/device"
	"ferry/internal/host/settings"
)

const (
	// usualThreads is the team size that clang compiles a kernel for when nothing says otherwise.
	usualThreads = 128
	// waves is how many times a long loop's grid fills the GPU. With many, the last one's idle units
	// matter little; with more than this, starting teams costs more than that gains.
	waves = 32
	// Starting a team costs about as much as a cheap iteration. So once a loop fills the GPU fewWaves times,
	// each thread gets up to turnsPerThread iterations before there are more teams.
	fewWaves       = 2
	turnsPerThread = 4
	// The teams of a reduction count themselves in one by one. So a short one has no more than threadsToReduce on
	// each unit, until each has turnsPerThread iterations. On an H100 that takes a sum of 2^18 from 21 to 17 us.
	threadsToReduce = 1024
	// mostRecordBytes bounds the records of a reduction's teams, unless the program asks for more teams.
	mostRecordBytes = 64 << 20
	// With LLVM's device runtime, a kernel reduces across the team after every 128 iterations, whatever the team's size. Half
	// the threads do that half as often, but twice the teams then queue for the buffer. A plain sum
	// wins that back in about turnsToNarrow turns of a full GPU, and most loops sooner. On an H100
	// that is 26 million iterations. A dot product takes up to 8% longer there, and 4% less at 2^27,
	// where six other loops take 13 to 41% less.
	narrowThreads = usualThreads / 2
	turnsToNarrow = 96
)

// Shape picks the grids of one GPU kernel. A grid depends on the GPU, the kernel and the launch's
// clauses and trip count, never on timing, so a floating-point sum is the same in every run.
type Shape struct {
	mode                request.Mode
	warp                uint32
	threads, maxThreads uint32
	teams               uint32 // the device's setting, or 0
	gridThreads         uint32 // the most in one launch, or 0
	resident            uint32 // teams that the GPU runs at once
	mostTeams           uint32 // past this, teams take several turns at a loop
	reducers            uint64 // the threads of a short reduction, or 0
	narrowTeams         uint32 // for a long reduction, or 0 if the kernel keeps its team size
}

// New returns the shape of a kernel on a GPU, whose every launch has sharedBytes of dynamic shared memory or more.
func New(traits request.Traits, k device.Kernel, info *device.Info, defaults settings.Teams, sharedBytes uintptr) Shape {
	sh := Shape{mode: traits.Mode, warp: uint32(info.WarpSize), teams: defaults.Count, gridThreads: info.MaxGridThreads}
	sh.maxThreads = uint32(min(k.MaxThreads(), info.MaxThreads))
	var mainWarp uint32
	if traits.OwnRuntime && traits.Mode == request.Generic {
		mainWarp = sh.warp
	}
	if traits.MaxThreads > 0 {
		sh.maxThreads = min(sh.maxThreads, traits.MaxThreads+mainWarp)
	}
	usual := uint32(max(usualThreads, 4*info.WarpSize, int(traits.MinThreads)))
	sh.threads = min(usual+mainWarp, sh.maxThreads)
	if defaults.Threads > 0 {
		sh.threads = sh.limited(defaults.Threads)
	}
	sh.resident = uint32(k.Resident(int(sh.threads)))
	sh.mostTeams = sh.resident * waves
	if traits.ReductionBytes > 0 {
		sh.mostTeams = sh.resident // each team adds a record to sum up, or waits for its turn at one
		if traits.OwnRuntime || traits.ReductionSlots == math.MaxUint32 {
			sh.mostTeams = min(sh.mostTeams, max(mostRecordBytes/traits.ReductionBytes, 1))
			sh.reducers = threadsToReduce * uint64(info.Units)
		} else if canNarrow(traits) && defaults == (settings.Teams{}) && sharedBytes == 0 {
			sh.narrowTeams = narrowTeams(uint32(k.Resident(narrowThreads)), sh.resident, max(traits.ReductionSlots, 1))
		}
	}
	return sh
}

func canNarrow(traits request.Traits) bool {
	return traits.Mode == request.SPMD && traits.MaxThreads == usualThreads && traits.MinThreads <= narrowThreads
}

// narrowTeams returns 0 unless the GPU holds as many threads in narrow teams as in usual ones, which
// shared memory can prevent. Teams take the buffer's slots in rounds, and a few are not worth another.
func narrowTeams(narrowResident, usualResident, slots uint32) uint32 {
	if narrowResident*narrowThreads < usualResident*usualThreads {
		return 0
	}
	if spare := narrowResident % slots; spare < narrowResident/16 {
		return narrowResident - spare
	}
	return narrowResident
}

// limited returns the team size for a thread limit. A generic kernel's serial part has its own warp.
func (sh *Shape) limited(limit uint32) uint32 {
	if sh.mode == request.Generic {
		limit += sh.warp
	}
	return min(limit, sh.maxThreads)
}

// Grid returns the teams, and the threads of each, for one launch.
func (sh *Shape) Grid(launch *request.Launch) (teams, threads [3]uint32) {
	if sh.mode == request.Bare {
		for axis := range teams {
			teams[axis], threads[axis] = max(launch.Teams[axis], 1), max(launch.Threads[axis], 1)
		}
		return teams, threads
	}
	if sh.isLongReduction(launch) {
		return [3]uint32{sh.narrowTeams, 1, 1}, [3]uint32{narrowThreads, 1, 1}
	}
	teams, threads = [3]uint32{1, 1, 1}, [3]uint32{sh.threads, 1, 1}
	if limit := launch.Threads[0]; limit > 0 {
		threads[0] = sh.limited(limit)
	}
	if !launch.OneTeam {
		teams[0] = cmp.Or(launch.Teams[0], sh.teamsFor(launch.TripCount, threads[0]))
	}
	// A kernel with no loop needs a thread for each iteration, so its device must refuse it instead.
	if sh.gridThreads > 0 && sh.mode != request.SPMDNoLoop {
		teams[0] = min(teams[0], sh.gridThreads/threads[0])
	}
	return teams, threads
}

func (sh *Shape) isLongReduction(launch *request.Launch) bool {
	return sh.narrowTeams > 0 && !launch.OneTeam && launch.Teams[0] == 0 && launch.Threads[0] == 0 && launch.SharedBytes == 0 &&
		launch.TripCount >= turnsToNarrow*usualThreads*uint64(sh.resident)
}

func (sh *Shape) teamsFor(trips uint64, threads uint32) uint32 {
	if trips == 0 {
		return cmp.Or(sh.teams, min(sh.resident, sh.mostTeams))
	}
	if sh.mode == request.SPMD || sh.mode == request.SPMDNoLoop {
		trips = (trips-1)/uint64(threads) + 1
	}
	if sh.mode == request.SPMDNoLoop {
		return uint32(min(trips, math.MaxInt32))
	}
	if sh.mode == request.SPMD && sh.teams == 0 {
		wave := max(uint64(sh.resident)*uint64(sh.threads)/uint64(threads), 1)
		enough := cmp.Or(sh.reducers/uint64(threads), fewWaves*wave)
		trips = min(trips, max(enough, (trips-1)/turnsPerThread+1))
	}
	return uint32(min(trips, uint64(cmp.Or(sh.teams, sh.mostTeams))))
}

// HostGrid passes on the clauses to a device that makes its own teams.
func HostGrid(launch *request.Launch) (teams, threads [3]uint32) {
	teams[0], threads[0] = launch.Teams[0], launch.Threads[0]
	if launch.OneTeam {
		teams[0] = 1
	}
	return teams, threads
}
