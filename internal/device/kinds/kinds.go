// Package kinds lists the back ends.
package kinds

import (
	"ferry/internal/device"
	"ferry/internal/device/cpu"
	"ferry/internal/device/cuda"
	"ferry/internal/device/hsa"
	"ferry/internal/device/isolated"
)

// All is every back end, in the order in which their devices are numbered: GPUs first.
var All = []device.Kind{cuda.Kind, hsa.Kind, cpu.Kind, isolated.Kind}
