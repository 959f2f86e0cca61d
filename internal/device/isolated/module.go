package isolated

// #include <stdlib.h>
// #include "host.h"
import "C"

import (
	"errors"
	"fmt"
	"unsafe"

	"ferry/internal/abi"
	"ferry/internal/device"
	"ferry/internal/device/cpu"
	"ferry/internal/image"
)

// Module is an image that the worker has loaded. The program can reach all of it through View.
type Module struct {
	Image *image.Image
	Bias  abi.DeviceAddr // what the image's own addresses are relative to
	// Origin, if set, turns an address of rewritten code into that of the code that it came from.
	Origin func(uint64) uint64
	owner  *Device
	handle uintptr
}

// Load has the worker load an image, which runs its constructors.
func (d *Device) Load(i *image.Image) (device.Module, error) {
	if err := d.openLibrariesOf(i); err != nil {
		return nil, err
	}
	size := uintptr(len(i.Bytes))
	block, err := d.Alloc(device.Global, size)
	if err != nil {
		return nil, err
	}
	copy(d.View(block).Bytes(size), i.Bytes)
	handle, bias, err := d.askMain(C.LOAD_IMAGE, uintptr(block), size, "")
	if err = errors.Join(err, d.Free(device.Global, block)); err != nil {
		return nil, err
	}
	m := &Module{Image: i, Bias: abi.DeviceAddr(bias), owner: d, handle: handle}
	d.modules.Store(m, nil)
	return m, nil
}

// openLibrariesOf gives the worker the very libraries that the program found along its own paths.
func (d *Device) openLibrariesOf(i *image.Image) error {
	needed, err := i.ELF.ImportedLibraries()
	for _, name := range needed {
		text := C.CString(name)
		if path := C.GoString(C.isolated_library(text)); path != "" && err == nil {
			_, _, err = d.askMain(C.OPEN_LIBRARY, 0, 0, path)
		}
		C.free(unsafe.Pointer(text))
	}
	return err
}

// Global returns the address of one of the image's symbols.
func (m *Module) Global(name string) (abi.DeviceAddr, error) {
	symbol, found := m.Image.Symbols()[name]
	if !found {
		return 0, fmt.Errorf("the x86-64 image lacks %s", name)
	}
	return m.Bias + abi.DeviceAddr(symbol.Value), nil
}

// Kernel returns one of the image's kernels.
func (m *Module) Kernel(name string) (device.Kernel, error) { return cpu.FindKernel(m, name) }

// Start does nothing: the loader runs constructors.
func (*Module) Start(device.Queue) error { return nil }

// Stop runs the destructors, which nothing else would do when the program exits.
func (m *Module) Stop(device.Queue) error {
	finish, found := m.Image.Symbols()["__dso_handle"]
	if !found {
		return nil
	}
	_, _, err := m.owner.askMain(C.FINISH_IMAGE, uintptr(m.Bias)+uintptr(finish.Value), 0, "")
	return err
}

// Unload has the worker unload the image.
func (m *Module) Unload() error {
	_, _, err := m.owner.askMain(C.UNLOAD_IMAGE, m.handle, 0, "")
	m.owner.modules.Delete(m)
	return err
}
