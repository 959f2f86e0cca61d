package entry

import "C"

import (
	"slices"

	"ferry/internal/core/addr"
	"ferry/internal/core/offload"
	"ferry/internal/front/instance"
)

const (
	hostUID       = "HOST"
	invalidDevice = -2 // omp_invalid_device
)

func self() *offload.Thread { return instance.Self().Thread }

// deviceAt returns a routine's device, or nil for the host.
func deviceAt(t *offload.Thread, number int32) *offload.Device {
	return instance.Must(t.Device(int(number)))
}

//export ferryCountDevices
func ferryCountDevices() int32 {
	defer instance.Guard()
	deviceAt(self(), offload.HostNumber) // reports a bad FERRY_DEVICE
	return int32(len(instance.Core.Devices()))
}

//export ferry_omp_get_uid_from_device
func ferry_omp_get_uid_from_device(number int32) uintptr {
	defer instance.Guard()
	d, err := instance.Core.Device(int(number))
	switch {
	case err != nil:
		return 0
	case d == nil:
		return instance.Text(hostUID)
	}
	return instance.Text(d.Info.UID)
}

//export ferry_omp_get_device_from_uid
func ferry_omp_get_device_from_uid(text uintptr) int32 {
	defer instance.Guard()
	uid, devices := addr.Host(text).Text(), instance.Core.Devices()
	if uid == hostUID {
		return int32(len(devices))
	}
	if at := slices.IndexFunc(devices, func(d *offload.Device) bool { return d.Info.UID == uid }); at >= 0 {
		return int32(at)
	}
	return invalidDevice
}

//export ferry_omp_get_gprivate_limit
func ferry_omp_get_gprivate_limit(number, group int32) uintptr {
	defer instance.Guard()
	const team = 0 // omp_access_cgroup
	if d := deviceAt(self(), number); d != nil && group == team {
		return uintptr(d.Info.SharedBytes)
	}
	return 0
}

//export ferry_ompx_dump_mapping_tables
func ferry_ompx_dump_mapping_tables() { instance.DumpTables() }

// allDevices is how libomp's omp_pause_resource_all names them.
const allDevices = -11

// ferry_tgt_pause_resource serves omp_pause_resource. A hard pause may drop the mappings too, but need not.
//
//export ferry_tgt_pause_resource
func ferry_tgt_pause_resource(_, number int32) int32 {
	defer instance.Guard()
	t, found := self(), number == allDevices
	for _, d := range instance.Core.Devices() {
		if number == allDevices || int(number) == d.Number {
			instance.Check(t.Trim(d))
			found = true
		}
	}
	return status(found)
}
