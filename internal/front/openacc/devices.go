package openacc

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"

	"ferry/internal/core/event"
	"ferry/internal/core/mapping"
	"ferry/internal/core/offload"
	"ferry/internal/core/request"
	"ferry/internal/host/settings"
)

// DeviceType is acc_device_t.
type DeviceType int32

// The device types, numbered as in openacc.h.
const (
	Current DeviceType = -1
	None    DeviceType = 0
	Default DeviceType = 1
	Host    DeviceType = 2
	NotHost DeviceType = 4
	NVIDIA  DeviceType = 5
	Radeon  DeviceType = 8
	CPU     DeviceType = 16
)

var (
	typeNames = map[DeviceType]string{Default: "default", Host: "host", NotHost: "not_host", NVIDIA: "nvidia", Radeon: "radeon", CPU: "cpu"}
	// kinds names the back end of each type. The isolated back end is of type CPU too.
	kinds = map[DeviceType]string{NVIDIA: "cuda", Radeon: "hsa", CPU: "cpu"}
)

func (t DeviceType) String() string {
	if name, known := typeNames[t]; known {
		return name
	}
	return strconv.Itoa(int(t))
}

func typeOf(d *offload.Device) DeviceType {
	if d == nil {
		return Host
	}
	for deviceType, kind := range kinds {
		if kind == d.Info.Kind {
			return deviceType
		}
	}
	return CPU
}

// choice is the current device, nil for the host, and the device last chosen for each type.
type choice struct {
	device *offload.Device
	ofType map[DeviceType]*offload.Device
}

func (c choice) with(d *offload.Device) *choice {
	next := &choice{d, map[DeviceType]*offload.Device{}}
	maps.Copy(next.ofType, c.ofType)
	next.ofType[typeOf(d)] = d
	return next
}

// devicesOf lists the devices of a type. The host is one nil device.
func (r *Runtime) devicesOf(deviceType DeviceType) []*offload.Device {
	if deviceType == Host {
		return []*offload.Device{nil}
	}
	var found []*offload.Device
	for _, d := range r.offload.Devices() {
		if deviceType == NotHost || deviceType == typeOf(d) {
			found = append(found, d)
		}
	}
	return found
}

func parseType(text string) (DeviceType, bool) {
	name := strings.TrimPrefix(strings.ToLower(text), "acc_device_")
	for deviceType, known := range typeNames {
		if name == known {
			return deviceType, true
		}
	}
	return CPU, name == "multicore"
}

func (r *Runtime) readSettings(getenv func(string) string, defaultDevice func() int) (choice, error) {
	typeText, numberText := strings.TrimSpace(getenv("ACC_DEVICE_TYPE")), strings.TrimSpace(getenv("ACC_DEVICE_NUM"))
	badType := func(reason string) error {
		return &settings.Error{Name: "ACC_DEVICE_TYPE", Value: typeText, Reason: errors.New(reason)}
	}
	deviceType := Default
	if typeText != "" {
		var known bool
		if deviceType, known = parseType(typeText); !known {
			return choice{}, badType("expected nvidia, radeon, cpu, multicore, not_host, default or host")
		}
	}
	if kind := kinds[deviceType]; kind != "" {
		r.offload.Prefer(kind)
	}
	d, err := r.offload.Device(defaultDevice())
	if err != nil {
		return choice{}, err
	}
	if deviceType == Default {
		deviceType = typeOf(d)
	}
	devices := r.devicesOf(deviceType)
	if len(devices) == 0 {
		return choice{}, badType("no device of that type can run this program")
	}
	if numberText != "" {
		number, err := strconv.Atoi(numberText)
		if err != nil || number < 0 || number >= len(devices) {
			return choice{}, &settings.Error{Name: "ACC_DEVICE_NUM", Value: numberText, Reason: badNumber(deviceType, len(devices))}
		}
		d = devices[number]
	} else if typeOf(d) != typeOf(devices[0]) {
		d = devices[0]
	}
	return *choice{}.with(d), nil
}

func badNumber(deviceType DeviceType, count int) error {
	return fmt.Errorf("expected a number from 0 to %d, for this program's devices of type %v", count-1, deviceType)
}

func (t *Thread) choice() (choice, error) {
	if t.chosen != nil {
		return *t.chosen, nil
	}
	if inherited := t.runtime.inherited.Load(); inherited != nil {
		return *inherited, nil
	}
	return t.runtime.initial()
}

// device returns the current device, prepared, or nil for the host.
func (t *Thread) device(construct event.Construct, site request.Site) (*offload.Device, error) {
	c, err := t.choice()
	switch {
	case err != nil:
		return nil, err
	case c.device != nil:
		return t.offload.DeviceOf(construct, site, c.device.Number)
	}
	return nil, nil
}

// resolve returns the devices of a type, which may be Default or Current, and the one in use or last chosen.
func (t *Thread) resolve(deviceType DeviceType) (devices []*offload.Device, chosen int, err error) {
	c, err := t.choice()
	if err != nil {
		return nil, 0, err
	}
	switch initial, _ := t.runtime.initial(); deviceType {
	case Default:
		deviceType = typeOf(initial.device)
	case Current, None:
		deviceType = typeOf(c.device)
	}
	devices = t.runtime.devicesOf(deviceType)
	for n, d := range devices {
		if d == c.device {
			return devices, n, nil
		}
		if d == c.ofType[typeOf(d)] {
			chosen = n
		}
	}
	return devices, chosen, nil
}

// numbered returns one device of a type. A negative number means the one in use or last chosen.
func (t *Thread) numbered(number int, deviceType DeviceType) (d *offload.Device, found bool, err error) {
	devices, chosen, err := t.resolve(deviceType)
	switch {
	case err != nil || len(devices) == 0:
		return nil, false, err
	case number >= len(devices):
		return nil, false, fmt.Errorf("there is no OpenACC device %d: %w", number, badNumber(typeOf(devices[0]), len(devices)))
	case number < 0:
		number = chosen
	}
	return devices[number], true, nil
}

// DeviceCount is acc_get_num_devices.
func (t *Thread) DeviceCount(deviceType DeviceType) (int, error) {
	devices, _, err := t.resolve(deviceType)
	if deviceType == None {
		return 0, err
	}
	return len(devices), err
}

// DeviceNumber is acc_get_device_num. It is -1 for a type that has no device.
func (t *Thread) DeviceNumber(deviceType DeviceType) (int, error) {
	devices, chosen, err := t.resolve(deviceType)
	if len(devices) == 0 {
		return -1, err
	}
	return chosen, err
}

// DeviceType is acc_get_device_type.
func (t *Thread) DeviceType() (DeviceType, error) {
	c, err := t.choice()
	return typeOf(c.device), err
}

// SetDevice is acc_set_device_num, and with a negative number acc_set_device_type. A program that
// asks for a type that it does not have keeps its device, so that it runs unchanged on all of them.
func (t *Thread) SetDevice(number int, deviceType DeviceType) error {
	d, found, err := t.numbered(number, deviceType)
	if err != nil {
		return err
	}
	c, err := t.choice()
	if !found {
		if _, told := t.runtime.warned.LoadOrStore(deviceType, nil); !told {
			t.runtime.warn(fmt.Errorf("the program asked for an OpenACC device of type %v, and has none; it stays on type %v", deviceType, typeOf(c.device)))
		}
		return err
	}
	if t.chosen = c.with(d); t.offload.ID == 0 {
		t.runtime.inherited.Store(t.chosen)
	}
	if d == nil || err != nil {
		return err
	}
	return t.offload.MakeCurrent(d)
}

// Init is acc_init_device, and with a negative number acc_init. It does nothing for a type that has no device.
func (t *Thread) Init(number int, deviceType DeviceType) error {
	d, _, err := t.numbered(number, deviceType)
	if d == nil {
		return err
	}
	if _, err = t.offload.DeviceOf(event.Routine, 0, d.Number); err != nil {
		return err
	}
	return t.SetDevice(number, deviceType)
}

// Shutdown is acc_shutdown_device, and with a negative number acc_shutdown. It completes the
// queues, ends the dynamic mappings and empties the pool. The device stays open, since OpenMP may be using it.
func (t *Thread) Shutdown(number int, deviceType DeviceType) error {
	devices, _, err := t.resolve(deviceType)
	if number >= 0 && err == nil {
		devices = make([]*offload.Device, 1)
		devices[0], _, err = t.numbered(number, deviceType)
	}
	for _, d := range devices {
		if d != nil && err == nil {
			err = t.empty(d)
		}
	}
	return err
}

func (t *Thread) empty(d *offload.Device) error {
	if err := t.awaitQueues(d); err != nil {
		return err
	}
	var items []request.Item
	for _, m := range d.Table.Snapshot() {
		if m.Lifetime == mapping.Counted {
			items = append(items, request.Item{Base: m.Origin, Begin: m.Begin, Size: m.Size(), Type: request.Delete, Name: m.Name})
		}
	}
	return cmp.Or(t.apply(event.ExitData, 0, d, items), t.offload.Trim(d))
}
