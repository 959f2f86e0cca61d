package openacc

import "ferry/internal/core/offload"

// Property is acc_device_property_t.
type Property int32

// The properties, numbered as in openacc.h.
const (
	Memory       Property = 1
	FreeMemory   Property = 2
	SharedMemory Property = 3
	Name         Property = 0x10001
	Vendor       Property = 0x10002
	Driver       Property = 0x10003
)

// describe returns the device that a property routine asks about. There is none for a bad number or type.
func (t *Thread) describe(number int, deviceType DeviceType) (d *offload.Device, found bool, err error) {
	devices, chosen, err := t.resolve(deviceType)
	if deviceType == Current {
		number = chosen
	}
	if number < 0 || number >= len(devices) {
		return nil, false, err
	}
	return devices[number], true, nil
}

// Property is acc_get_property. Free memory is what this program has not mapped or allocated.
func (t *Thread) Property(number int, deviceType DeviceType, property Property) (uintptr, error) {
	d, found, err := t.describe(number, deviceType)
	switch {
	case found && property == SharedMemory && (d == nil || d.Info.ReachesHost):
		return 1, nil
	case d != nil && property == Memory:
		return d.Info.Memory, nil
	case d != nil && property == FreeMemory:
		return d.Info.Memory - min(usedBytes(d), d.Info.Memory), nil
	}
	return 0, err
}

func usedBytes(d *offload.Device) (used uintptr) {
	for _, m := range d.Table.Snapshot() {
		if m.Slab != nil {
			used += m.Size()
		}
	}
	for _, a := range d.Allocations() {
		used += a.Size
	}
	return used
}

// PropertyText is acc_get_property_string. It is "" for a property that the device does not have.
func (t *Thread) PropertyText(number int, deviceType DeviceType, property Property) (string, error) {
	d, found, err := t.describe(number, deviceType)
	if !found {
		return "", err
	}
	name, driver := "host", "Ferry"
	if d != nil {
		name, driver = d.Info.Name, "Ferry "+d.Info.Kind
	}
	vendor := map[DeviceType]string{NVIDIA: "NVIDIA", Radeon: "AMD", CPU: "Ferry", Host: "Ferry"}[typeOf(d)]
	return map[Property]string{Name: name, Vendor: vendor, Driver: driver}[property], nil
}
