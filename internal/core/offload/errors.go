package offload

import (
	"fmt"
	"slices"
	"strings"

	"ferry/internal/core/addr"
	"ferry/internal/core/event"
	"ferry/internal/core/mapping"
	"ferry/internal/core/request"
	"ferry/internal/device"
)

// ConstructError says which construct or routine failed, and on which device.
type ConstructError struct {
	Construct event.Construct
	Site      request.Site
	Caller    addr.Host
	Kernel    string
	Device    *Device // nil if the construct reached none
	Scene     *Scene  // after the fault of a kernel, which may be another construct's
	Err       error
}

func (e *ConstructError) Error() string { return fmt.Sprintf("%v: %v", e.Construct, e.Err) }
func (e *ConstructError) Unwrap() error { return e.Err }

// Outcome is what becomes of a program that its device cannot run.
type Outcome int

// The outcomes.
const (
	UsesHost Outcome = iota
	UsesCPU
	Stops
)

// NoDeviceError says that no device, or not the chosen one, can run some images.
type NoDeviceError struct {
	BuiltFor       []string
	Problems       []error
	Uncompiled     []*BitcodeError // the bitcode that would do, with a compiler
	Asked          []string        // FERRY_DEVICE
	Available      string          // OMP_AVAILABLE_DEVICES, if that has left out all of Found
	Found          []device.Info   // the devices that cannot run them
	FirstNumber    int             // the number of the first of those
	DriverFailures []error
	Outcome        Outcome
}

func (e *NoDeviceError) Error() string {
	return "no device can run code built for " + strings.Join(e.BuiltFor, ", ")
}

func (e *NoDeviceError) describe(l *Library) {
	for _, i := range l.Images {
		if !slices.Contains(e.BuiltFor, i.String()) {
			e.BuiltFor = append(e.BuiltFor, i.String())
		}
	}
	for _, problem := range l.Problems {
		e.Problems = append(e.Problems, fmt.Errorf("an image in %s cannot be used: %w", l.Path, problem))
	}
}

// UnifiedMemoryError says that a program requires unified shared memory, which a GPU lacks.
type UnifiedMemoryError struct {
	Device   device.Info
	Library  string // the one that requires it
	Replaced bool   // the cpu device runs the program in its place
}

func (e *UnifiedMemoryError) Error() string { return e.Device.Name + " cannot reach host memory" }

// BadDeviceError says that a number names neither a device nor the host.
type BadDeviceError struct {
	Number, Devices int
}

func (e *BadDeviceError) Error() string { return fmt.Sprintf("there is no device %d", e.Number) }

// OutOfMemoryError says that a mapping does not fit, even with the pool emptied.
type OutOfMemoryError struct {
	Wanted mapping.Mapping
	Err    error
}

func (e *OutOfMemoryError) Error() string { return fmt.Sprintf("%d bytes: %v", e.Wanted.Size(), e.Err) }
func (e *OutOfMemoryError) Unwrap() error { return e.Err }

// BadFreeError says that an address is not the start of a live allocation of the device.
type BadFreeError struct {
	Address addr.Device
}

func (e *BadFreeError) Error() string { return fmt.Sprintf("%v is not a live allocation", e.Address) }
