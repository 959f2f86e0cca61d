package openacc

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"

	"ferry/internal/core/addr"
	"ferry/internal/core/offload"
	"ferry/internal/core/request"
)

// lowerInferred adds the sections that the translator inferred from loop bounds, once the clauses
// have had their effect. It passes over a pointer to present data, or one that is a device address.
func (t *Thread) lowerInferred(l *list, d *offload.Device, items []Item) {
	for i := range items {
		item := &items[i]
		if item.Flags&Inferred == 0 {
			continue
		}
		section := addr.At[Range](item.Ranges)
		first := request.Item{Begin: item.Address + addr.Host(uintptr(section.Lower)*section.ElementSize)}
		if section.Length > 0 && !t.isPresent(d, &first) && isOnHost(first.Begin) {
			t.lowerItem(l, d, Compute, item, request.Hold)
		}
	}
}

// isOnHost asks the kernel whether the process can read an address.
func isOnHost(address addr.Host) bool {
	var probe byte
	_, err := unix.ProcessVMReadv(os.Getpid(), []unix.Iovec{{Base: &probe, Len: 1}}, []unix.RemoteIovec{{Base: uintptr(address), Len: 1}}, 0)
	return !errors.Is(err, unix.EFAULT)
}
