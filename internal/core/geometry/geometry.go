package offload

import (
	"cmp"
	"math"

	"ferry/internal/abi"
	"ferry/internal/device"
	"ferry/internal/host/settings"
)

const (
	// usualThreads is the team size that clang compiles a kernel for when nothing says otherwise.
	usualThreads = 128
	// waves is how many times a long loop's grid fills the GPU. With many, the last one's idle units
	// matter little; with more than this, starting teams costs more than that gains.
	waves = 32
	// Clang's kernel reduces across the team after every 128 iterations, whatever the team's size. Half
	// the threads do that half as often, but twice the teams then queue for the buffer. A plain sum
	// wins that back in about turnsToNarrow turns of a full GPU, and most loops sooner.
	narrowThreads = usualThreads / 2
	turnsToNarrow = 96
	// noTeams is what clang passes for a region without a teams construct.
	noTeams = math.MaxUint32
)

// shape picks the grids of one GPU kernel. A grid depends on the GPU, the kernel and the launch's
// clauses and trip count, never on timing, so a floating-point sum is the same in every run.
type shape struct {
	mode                abi.ExecMode
	warp                uint32
	threads, maxThreads uint32
	teams               uint32 // from OMP_NUM_TEAMS, or 0
	resident            uint32 // teams that the GPU runs at once
	mostTeams           uint32 // past this, teams take several turns at a loop
	narrowTeams         uint32 // for a long reduction, or 0 if the kernel keeps its team size
}

func newShape(environment abi.KernelEnvironment, k device.Kernel, info *device.Info, s *settings.Settings) shape {
	sh := shape{mode: environment.Mode, warp: uint32(info.WarpSize), teams: s.Teams}
	sh.maxThreads = uint32(min(k.MaxThreads(), info.MaxThreads))
	if environment.MaxThreads > 0 {
		sh.maxThreads = min(sh.maxThreads, uint32(environment.MaxThreads))
	}
	usual := uint32(max(usualThreads, 4*info.WarpSize, int(environment.MinThreads)))
	sh.threads = min(usual, sh.maxThreads)
	if s.TeamThreads > 0 {
		sh.threads = sh.limited(s.TeamThreads)
	}
	sh.resident = uint32(k.Resident(int(sh.threads)))
	sh.mostTeams = sh.resident * waves
	if environment.ReductionBytes > 0 {
		sh.mostTeams = sh.resident // each team of a reduction ends by waiting for its turn at a buffer
		if canNarrow(environment) && s.Teams == 0 && s.TeamThreads == 0 && s.SharedBytes == 0 {
			sh.narrowTeams = narrowTeams(uint32(k.Resident(narrowThreads)), sh.resident, uint32(max(environment.ReductionSlots, 1)))
		}
	}
	return sh
}

func canNarrow(environment abi.KernelEnvironment) bool {
	return environment.Mode == abi.SPMD && environment.MaxThreads == usualThreads && environment.MinThreads <= narrowThreads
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
func (sh *shape) limited(limit uint32) uint32 {
	if sh.mode == abi.Generic {
		limit += sh.warp
	}
	return min(limit, sh.maxThreads)
}

func (sh *shape) grid(args *abi.KernelArgs) (teams, threads [3]uint32) {
	if sh.mode == abi.Bare {
		for axis := range teams {
			teams[axis], threads[axis] = max(clause(args.Teams[axis]), 1), max(clause(args.Threads[axis]), 1)
		}
		return teams, threads
	}
	if sh.isLongReduction(args) {
		return [3]uint32{sh.narrowTeams, 1, 1}, [3]uint32{narrowThreads, 1, 1}
	}
	teams, threads = [3]uint32{1, 1, 1}, [3]uint32{sh.threads, 1, 1}
	if limit := clause(args.Threads[0]); limit > 0 {
		threads[0] = sh.limited(limit)
	}
	if args.Teams[0] != noTeams {
		teams[0] = cmp.Or(clause(args.Teams[0]), sh.teamsFor(args.TripCount, threads[0]))
	}
	return teams, threads
}

func (sh *shape) isLongReduction(args *abi.KernelArgs) bool {
	return sh.narrowTeams > 0 && args.Teams[0] == 0 && clause(args.Threads[0]) == 0 && args.SharedBytes == 0 &&
		args.TripCount >= turnsToNarrow*usualThreads*uint64(sh.resident)
}

func (sh *shape) teamsFor(trips uint64, threads uint32) uint32 {
	if trips == 0 {
		return cmp.Or(sh.teams, sh.resident)
	}
	if sh.mode == abi.SPMD || sh.mode == abi.SPMDNoLoop {
		trips = (trips-1)/uint64(threads) + 1
	}
	if sh.mode == abi.SPMDNoLoop {
		return uint32(min(trips, math.MaxInt32))
	}
	return uint32(min(trips, uint64(cmp.Or(sh.teams, sh.mostTeams))))
}

// clause returns 0 for a clause that is absent, which clang marks with 0 or -1.
func clause(value uint32) uint32 { return uint32(max(int32(value), 0)) }

// hostGrid passes on the clauses to a device that makes its own teams.
func hostGrid(args *abi.KernelArgs) (teams, threads [3]uint32) {
	teams[0], threads[0] = clause(args.Teams[0]), clause(args.Threads[0])
	if args.Teams[0] == noTeams {
		teams[0] = 1
	}
	return teams, threads
}
