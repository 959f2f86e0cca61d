// Package rank reads a process's place in a parallel job from the variables that its launcher sets.
package rank

import (
	"fmt"
	"strconv"
	"strings"
)

// An MPI launcher's variables come before Slurm's, which under mpirun describe the launcher's daemon.
var (
	globalVariables = []string{"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "MV2_COMM_WORLD_RANK", "PALS_RANKID", "SLURM_PROCID"}
	sizeVariables   = []string{"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"}
	// LocalVariables hold the rank among the job's processes on this host.
	LocalVariables = []string{"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "MV2_COMM_WORLD_LOCAL_RANK", "PALS_LOCAL_RANKID", "SLURM_LOCALID"}
)

// Global returns the rank in the whole job; found is false outside a job. Pass os.Getenv.
func Global(getenv func(string) string) (rank int, found bool, err error) {
	return first(getenv, globalVariables)
}

// Local is like Global for the rank on this host.
func Local(getenv func(string) string) (rank int, found bool, err error) {
	return first(getenv, LocalVariables)
}

// Size is like Global for the number of ranks in the job.
func Size(getenv func(string) string) (size int, found bool, err error) {
	return first(getenv, sizeVariables)
}

func first(getenv func(string) string, names []string) (int, bool, error) {
	for _, name := range names {
		text := strings.TrimSpace(getenv(name))
		if text == "" {
			continue
		}
		rank, err := strconv.Atoi(text)
		if err != nil || rank < 0 {
			return 0, false, fmt.Errorf("%s=%q is not a rank", name, text)
		}
		return rank, true, nil
	}
	return 0, false, nil
}

// ChooseGPU returns the entry of a list such as CUDA_VISIBLE_DEVICES that a local rank gets. Ranks share
// GPUs in turn when there are more of them. Like the drivers, it reads the list only up to an empty or
// negative entry; ok is false when that leaves none.
func ChooseGPU(visible string, local int) (gpu string, ok bool) {
	var gpus []string
	for entry := range strings.SplitSeq(visible, ",") {
		entry = strings.TrimSpace(entry)
		if entry == "" || entry[0] == '-' {
			break
		}
		gpus = append(gpus, entry)
	}
	if len(gpus) == 0 {
		return "", false
	}
	return gpus[local%len(gpus)], true
}
