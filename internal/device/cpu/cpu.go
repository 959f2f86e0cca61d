// Package cpu runs x86-64 images in the program's own process.
package cpu

// #include <stdlib.h>
import "C"

import (
	"fmt"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"ferry/internal/core/addr"
	"ferry/internal/core/memory"
	"ferry/internal/device"
	"ferry/internal/device/image"
	"ferry/internal/host/limit"
	"ferry/internal/host/outside"
)

// Kind is the cpu back end. Each Find gives a new device, with its own copy of every global.
var Kind = device.Kind{
	Name:   "cpu",
	Target: image.X86,
	Find:   func() ([]device.Device, error) { return []device.Device{&cpu{}}, nil },
}

type cpu struct {
	config  device.Config
	modules sync.Map // *image.Image to *module
}

func (*cpu) Info() device.Info {
	var system unix.Sysinfo_t
	_ = unix.Sysinfo(&system) // fails only for a bad pointer
	return device.Info{
		Kind: "cpu", Name: "host processor", Arch: string(image.X86),
		Memory: uintptr(system.Totalram) * uintptr(system.Unit), Immediate: true, ReachesHost: true,
		Unpooled: outside.HasAddressSanitizer() || outside.HasValgrind(), // they know only the bounds of malloc's blocks
	}
}

func (*cpu) Runs(i *image.Image) bool { return i.Target == image.X86 && i.Bitcode == nil }

func (c *cpu) Open(config device.Config) error {
	if config.Number >= maxDevices {
		return fmt.Errorf("a cpu device must be among the first %d devices", maxDevices)
	}
	c.config = config
	return nil
}

// hugePage is the size from which a block is aligned and advised for transparent huge pages.
const hugePage = 2 << 20

func (*cpu) Alloc(_ device.Space, size uintptr) (addr.Device, error) {
	alignment := C.size_t(memory.MaxAlignment)
	if size > hugePage {
		alignment = hugePage
	}
	var start unsafe.Pointer
	if C.posix_memalign(&start, alignment, C.size_t(size)) != 0 {
		return 0, device.ErrOutOfMemory
	}
	block := addr.Host(start)
	limit.Hold(block)
	if size > hugePage {
		_ = unix.Madvise(block.Bytes(size), unix.MADV_HUGEPAGE) // only advice
	}
	return addr.Device(block), nil
}

func (*cpu) Free(_ device.Space, block addr.Device) error {
	C.free(addr.Host(block).Pointer())
	return nil
}

func (c *cpu) NewQueue() (device.Queue, error) {
	return &queue{number: c.config.Number, stackBytes: c.config.StackBytes}, nil
}
