package offload

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"ferry/internal/device"
	"ferry/internal/device/image"
	"ferry/internal/host/settings"
)

// selection is the devices that the program sees.
type selection struct {
	devices  []*Device
	disabled bool
	failure  error          // a setting that names no kind of device
	none     *NoDeviceError // why there are no devices
	told     sync.Once
}

func (r *Runtime) mayChoose(kind device.Kind) bool {
	if len(r.settings.Devices) == 0 {
		return !kind.OnRequest
	}
	return slices.Contains(r.settings.Devices, kind.Name)
}

func (r *Runtime) checkKindNames() error {
	var known []string
	for _, kind := range r.kinds {
		known = append(known, kind.Name)
	}
	for _, name := range r.settings.Devices {
		if !slices.Contains(known, name) {
			reason := fmt.Errorf("%q is not a kind of device; the kinds are %s", name, strings.Join(known, ", "))
			return &settings.Error{Name: "FERRY_DEVICE", Value: strings.Join(r.settings.Devices, ","), Reason: reason}
		}
	}
	return nil
}

// selectDevices numbers the devices that can run the program. A CPU device appears when it is asked
// for, or when no GPU can run the program.
func (r *Runtime) selectDevices() *selection {
	s := &selection{failure: r.checkKindNames()}
	if s.disabled, _ = r.host.Policy(); s.disabled || s.failure != nil {
		return s
	}
	search := r.newSearch()
	search.cause.Asked = r.settings.Devices
	var gpus, cpus []device.Device
	for _, kind := range r.kinds {
		switch {
		case !r.mayChoose(kind):
		case kind.Target != image.X86:
			gpus = append(gpus, search.usable(kind)...)
		default:
			for range r.timesAsked(kind) {
				cpus = append(cpus, search.usable(kind)...)
			}
		}
	}
	if len(r.settings.Devices) == 0 {
		gpus, cpus = r.chooseSide(gpus, cpus, search.cause)
	}
	usable := append(gpus, cpus...)
	for number, chosen := range r.available(usable) {
		s.devices = append(s.devices, r.deviceOf(chosen.backEnd))
		s.devices[number].number(number, chosen.uid)
	}
	switch {
	case len(usable) == 0:
		s.none = search.explain(r)
	case len(s.devices) == 0:
		s.none = &NoDeviceError{BuiltFor: search.cause.BuiltFor, Available: r.settings.Available.Text}
		for _, backEnd := range usable {
			s.none.Found = append(s.none.Found, backEnd.Info())
		}
	}
	return s
}

func (r *Runtime) timesAsked(kind device.Kind) int {
	others := slices.DeleteFunc(slices.Clone(r.settings.Devices), func(name string) bool { return name != kind.Name })
	return max(len(others), 1)
}

// chooseSide keeps the GPUs or the CPU device, and says why when it passes over a GPU.
func (r *Runtime) chooseSide(gpus, cpus []device.Device, cause NoDeviceError) (_, _ []device.Device) {
	switch {
	case len(cpus) == 0:
	case len(gpus) > 0 && len(r.available(gpus)) == 0 && len(r.available(cpus)) > 0: // as with kind(cpu)
		return nil, cpus
	case len(gpus) > 0 && r.NeedsUnifiedMemory() && !gpus[0].Info().ReachesHost:
		r.host.Warn(r.lacksUnifiedMemory(gpus[0].Info(), true))
		return nil, cpus
	case len(gpus) > 0:
		return gpus, nil
	case len(cause.Found) > 0 || len(cause.DriverFailures) > 0:
		cause.Outcome = UsesCPU
		r.host.Warn(&cause)
	}
	return gpus, cpus
}

// search matches devices to images, and remembers what did not match.
type search struct {
	runtime   *Runtime
	libraries []*Library
	images    []*image.Image
	anyKind   bool // the program has no device code, so every device will do
	tried     []string
	cause     NoDeviceError
}

func (r *Runtime) newSearch() *search {
	s := &search{runtime: r, libraries: r.Libraries()}
	for _, l := range s.libraries {
		s.images = append(s.images, l.Images...)
		s.cause.describe(l)
	}
	s.anyKind = len(s.images) == 0 && len(s.cause.Problems) == 0
	return s
}

func (s *search) usable(kind device.Kind) []device.Device {
	if !s.anyKind && !hasTarget(s.images, kind.Target) {
		return nil
	}
	var usable []device.Device
	for _, d := range s.find(kind) {
		if s.anyKind || slices.ContainsFunc(s.libraries, func(l *Library) bool { return s.runtime.canRun(d, l, &s.cause) }) {
			usable = append(usable, d)
		} else {
			s.cause.Found = append(s.cause.Found, d.Info())
		}
	}
	return usable
}

func (s *search) find(kind device.Kind) []device.Device {
	s.tried = append(s.tried, kind.Name)
	found, err := findDevices(kind)
	if err != nil && (!errors.Is(err, device.ErrNoDriver) || slices.Contains(s.cause.Asked, kind.Name)) {
		s.cause.DriverFailures = append(s.cause.DriverFailures, fmt.Errorf("%s: %w", kind.Name, err))
	}
	return found
}

// explain adds the devices of the kinds that the program has no image for.
func (s *search) explain(r *Runtime) *NoDeviceError {
	for _, kind := range r.kinds {
		isBeside := kind.Target == image.X86 && len(s.cause.Found) > 0 && len(s.cause.Asked) == 0
		if r.mayChoose(kind) && !isBeside && !slices.Contains(s.tried, kind.Name) {
			for _, d := range s.find(kind) {
				s.cause.Found = append(s.cause.Found, d.Info())
			}
		}
	}
	return &s.cause
}
