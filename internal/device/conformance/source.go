package conformance

import (
	_ "embed"
	"fmt"

	"ferry/internal/device"
	"ferry/internal/device/image"
)

// Source is the C file of the suite's kernels.
//
//go:embed kernels/kernels.c
var Source []byte

// ImageIn returns the image in a compiled kernels.c that a device runs.
func ImageIn(path string, subject device.Device) (*image.Image, error) {
	embedded, err := image.Embedded(path)
	if err != nil {
		return nil, err
	}
	for _, data := range embedded {
		candidate, err := image.Parse(data)
		if err != nil {
			return nil, err
		}
		if subject.Runs(candidate) {
			return candidate, nil
		}
	}
	return nil, fmt.Errorf("the device runs none of the %d images that were compiled for it", len(embedded))
}
