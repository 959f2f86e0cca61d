package openacc

import (
	"cmp"
	"fmt"

	"ferry/internal/core/addr"
	"ferry/internal/core/event"
	"ferry/internal/core/mapping"
	"ferry/internal/core/offload"
	"ferry/internal/core/request"
	"ferry/internal/device"
)

// Apply is a routine that acts like one clause: acc_copyin, acc_delete, acc_update_self, acc_attach and their kin.
func (t *Thread) Apply(action Action, flags Flags, address addr.Host, size uintptr, async Async) error {
	kind := Enter
	switch action {
	case CopyOut, Delete, Detach:
		kind = Exit
	case UpdateSelf, UpdateDevice:
		kind = Update
	}
	if size == 0 {
		return nil
	}
	return t.move(kind, 0, flags, []Item{{Action: action, Address: address, Size: size}}, async, NoWaits)
}

// DeviceAddress returns where a host address is on the current device, or 0. On the host it is the address itself.
func (t *Thread) DeviceAddress(address addr.Host) (addr.Device, error) {
	d, err := t.device(event.Routine, 0)
	if d == nil || err != nil {
		return addr.Device(address), err
	}
	return t.offload.Reveal(d, address, 0)
}

// IsPresent is acc_is_present.
func (t *Thread) IsPresent(address addr.Host, size uintptr) (bool, error) {
	d, err := t.device(event.Routine, 0)
	if d == nil || err != nil {
		return address != 0, err
	}
	onDevice, err := t.offload.Find(d, address, size)
	return onDevice != 0, err
}

// UseDevice returns the address that a variable of a use_device clause stands for.
func (t *Thread) UseDevice(site request.Site, name request.Name, address addr.Host, flags Flags) (addr.Device, error) {
	onDevice, err := t.DeviceAddress(address)
	if onDevice != 0 || err != nil || address == 0 || flags&IfPresent != 0 {
		return cmp.Or(onDevice, addr.Device(address)), err
	}
	c, err := t.choice()
	missing := &mapping.NotPresentError{Wanted: request.Item{Base: address, Begin: address, Name: name}}
	return 0, cmp.Or[error](err, &offload.ConstructError{Construct: event.EnterData, Site: site, Device: c.device, Err: missing})
}

// HostAddress is acc_hostptr.
func (t *Thread) HostAddress(address addr.Device) (addr.Host, error) {
	d, err := t.device(event.Routine, 0)
	if d == nil || err != nil {
		return addr.Host(address), err
	}
	for _, m := range d.Table.Snapshot() {
		if offset := uintptr(address - m.Device); m.Device != 0 && offset < m.Size() {
			return m.Begin + addr.Host(offset), nil
		}
	}
	return 0, nil
}

// Alloc is acc_malloc. onHost serves when the current device is the host.
func (t *Thread) Alloc(size uintptr, onHost func(size uintptr) uintptr) (uintptr, error) {
	d, err := t.device(event.Routine, 0)
	switch {
	case err != nil:
		return 0, err
	case d == nil:
		return onHost(size), nil
	}
	address, err := t.offload.AllocFor("acc_malloc", d, device.Global, size)
	return uintptr(address), err
}

// Free is acc_free. It waits for the queues, whose kernels may still use the memory.
func (t *Thread) Free(address uintptr, onHost func(address uintptr)) error {
	d, err := t.device(event.Routine, 0)
	switch {
	case err != nil || address == 0:
		return err
	case d == nil:
		onHost(address)
		return nil
	}
	return cmp.Or(t.awaitQueues(d), t.offload.Free(d, addr.Device(address)))
}

// Map is acc_map_data.
func (t *Thread) Map(address addr.Host, onDevice addr.Device, size uintptr) error {
	d, err := t.device(event.Routine, 0)
	if d == nil || err != nil {
		return err
	}
	if address == 0 || onDevice == 0 {
		return fmt.Errorf("acc_map_data(%v, %v, %d): neither address can be null", address, onDevice, size)
	}
	return t.blame(d, t.offload.Associate(d, address, size, onDevice))
}

// Unmap is acc_unmap_data.
func (t *Thread) Unmap(address addr.Host) error {
	d, err := t.device(event.Routine, 0)
	if d == nil || err != nil {
		return err
	}
	if err := t.offload.Disassociate(d, address); err != nil {
		return t.blame(d, fmt.Errorf("acc_unmap_data(%v): %w", address, err))
	}
	return nil
}

func (t *Thread) blame(d *offload.Device, err error) error {
	if err == nil {
		return nil
	}
	return &offload.ConstructError{Construct: event.Routine, Caller: t.offload.Caller, Device: d, Err: err}
}

// Direction says which ends of a copy are on the current device.
type Direction struct{ ToDevice, FromDevice bool }

// Copy is acc_memcpy_to_device, acc_memcpy_from_device and acc_memcpy_device.
func (t *Thread) Copy(direction Direction, span offload.Span, async Async) error {
	d, err := t.device(event.Routine, 0)
	if err != nil || span.Size == 0 {
		return err
	}
	if span.To == 0 || span.From == 0 {
		return t.blame(d, fmt.Errorf("a copy of %d bytes names a null pointer", span.Size))
	}
	var to, from *offload.Device
	if direction.ToDevice {
		to = d
	}
	if direction.FromDevice {
		from = d
	}
	return t.onQueue(d, async, NoWaits, func() error { return t.offload.Copy(to, from, []offload.Span{span}) })
}

// CopyBetween is acc_memcpy_d2d. The span names host data that is present on the two devices.
func (t *Thread) CopyBetween(toNumber, fromNumber int, span offload.Span, async Async) error {
	if span.Size == 0 {
		return nil
	}
	to, err := t.translate(toNumber, &span.To, span.Size)
	if err != nil {
		return err
	}
	from, err := t.translate(fromNumber, &span.From, span.Size)
	if err != nil {
		return err
	}
	return t.onQueue(from, async, NoWaits, func() error { return t.offload.Copy(to, from, []offload.Span{span}) })
}

// translate replaces a host address with its copy's on a device of the current type, and returns that device.
func (t *Thread) translate(number int, address *uintptr, size uintptr) (*offload.Device, error) {
	d, _, err := t.numbered(number, Current)
	if d == nil {
		return nil, err
	}
	host := addr.Host(*address)
	onDevice, err := t.offload.Find(d, host, size)
	if *address = uintptr(onDevice); err == nil && onDevice == 0 {
		err = t.blame(d, &mapping.NotPresentError{Wanted: request.Item{Base: host, Begin: host, Size: size}})
	}
	return d, err
}
