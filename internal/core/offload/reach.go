package offload

import (
	"ferry/internal/core/addr"
	"ferry/internal/core/memory"
	"ferry/internal/device"
)

const pageBytes = 4096

// Reaches reports whether kernels can follow the addresses of a whole host range.
func (d *Device) Reaches(begin addr.Host, size uintptr) (bool, error) {
	pinner, pins := d.BackEnd.(device.Pinner)
	if d.Info.ReachesHost || !pins {
		return d.Info.ReachesHost, nil
	}
	err := d.open()
	return err == nil && pinner.IsPinned(begin, size), err
}

// mayReach reports whether kernels might get at any part of a host range, as they do in pinned and
// managed memory. The driver is asked about each page, unless that costs more than a wait would.
func (d *Device) mayReach(r hostRange) bool {
	pinner, pins := d.BackEnd.(device.Pinner)
	if d.Info.ReachesHost || !pins || uintptr(r.end-r.begin) > memory.BulkBytes || d.pinsLessThanPages.Load() {
		return true
	}
	for address := r.begin; address < r.end-1; address += pageBytes {
		if pinner.Knows(address) {
			return true
		}
	}
	return pinner.Knows(r.end - 1)
}

// mayKnow reports whether a word could be an address in the driver's memory. Few numbers look like one.
func (d *Device) mayKnow(word uint64) bool {
	const lowest, highest = 1 << 32, 1 << 47
	return lowest <= word && word < highest && d.mayReach(hostRange{addr.Host(word), addr.Host(word) + 1})
}

// Pin pins host memory for a device, and returns the address that the device reaches it by.
func (d *Device) Pin(begin addr.Host, size uintptr) (addr.Device, error) {
	pinner, can := d.BackEnd.(device.Pinner)
	if err := d.open(); err != nil || !can {
		return addr.Device(begin), err
	}
	if size < pageBytes {
		d.pinsLessThanPages.Store(true)
	}
	if err := d.runtime.lend(); err != nil {
		return 0, err
	}
	return pinner.Pin(begin, size)
}

// Unpin undoes Pin.
func (d *Device) Unpin(begin addr.Host) error {
	pinner, can := d.BackEnd.(device.Pinner)
	if err := d.open(); err != nil || !can {
		return err
	}
	err := pinner.Unpin(begin)
	if err == nil {
		d.runtime.takeBack()
	}
	return err
}
