package cli

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"ferry/internal/device"
	"ferry/internal/device/cuda"
	"ferry/internal/device/hsa"
	"ferry/internal/host/rank"
)

// gpuKinds pairs each kind of GPU with the setting by which its driver hides devices.
var gpuKinds = []struct {
	device.Kind
	visibility string
}{{cuda.Kind, "CUDA_VISIBLE_DEVICES"}, {hsa.Kind, "ROCR_VISIBLE_DEVICES"}}

// presentGPUs returns the architecture of each GPU in this machine.
func presentGPUs() []string {
	var archs []string
	for _, kind := range gpuKinds {
		gpus, _ := kind.Find() // ferry doctor says why there are none
		for _, gpu := range gpus {
			archs = append(archs, gpu.Info().Arch)
		}
	}
	return archs
}

// gpuOfRank returns the settings that hide from this rank every GPU but its own.
func gpuOfRank() ([]string, error) {
	local, found, err := rank.Local(os.Getenv)
	if err != nil {
		return nil, err
	}
	if !found {
		return nil, fmt.Errorf("none of %s is set; let the launcher start ferry, as in: mpirun -n 4 ferry run --gpu-per-rank -- ./app",
			strings.Join(rank.LocalVariables, ", "))
	}
	var settings []string
	for _, kind := range gpuKinds {
		if visible, narrowed := os.LookupEnv(kind.visibility); narrowed {
			if gpu, ok := rank.ChooseGPU(visible, local); ok {
				settings = append(settings, kind.visibility+"="+gpu)
			}
		} else if gpus, _ := kind.Find(); len(gpus) > 0 { // the runtime reports a driver that fails
			settings = append(settings, kind.visibility+"="+strconv.Itoa(local%len(gpus)))
		}
	}
	return settings, nil
}
