package isolated

// #include <stdlib.h>
// #include "host.h"
import "C"

import (
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"ferry/internal/core/addr"
	"ferry/internal/device"
	"ferry/internal/device/cpu"
	"ferry/internal/device/image"
)

// Module is an image that the worker has loaded. The program can reach all of it through View.
type Module struct {
	Image *image.Image
	Bias  addr.Device // what the image's own addresses are relative to
	// Origin, if set, turns an address of rewritten code into that of the code that it came from.
	Origin func(uint64) uint64
	// Accesses is Image's, unless its code was rewritten.
	Accesses func(name string) ([]image.Operand, bool)
	owner    *Device
	handle   uintptr
}

// Load has the worker load an image.
func (d *Device) Load(i *image.Image) (device.Module, error) {
	unnamed, err := d.openLibrariesOf(i)
	if err != nil {
		return nil, err
	}
	size := uintptr(len(i.Bytes))
	block, err := d.Alloc(device.Global, size)
	if err != nil {
		return nil, err
	}
	copy(d.View(block).Bytes(size), i.Unlinked(unnamed...))
	handle, bias, err := d.askMain(C.LOAD_IMAGE, uintptr(block), size, "")
	if err = errors.Join(err, d.Free(device.Global, block)); err != nil {
		return nil, err
	}
	m := &Module{Image: i, Bias: addr.Device(bias), Accesses: i.Accesses, owner: d, handle: handle}
	d.modules.Store(m, nil)
	return m, m.replaceSanitizers()
}

// openLibrariesOf gives the worker the very libraries that the program found along its own paths, and
// returns those that the worker's loader would not know by the image's names for them.
func (d *Device) openLibrariesOf(i *image.Image) (unnamed []string, err error) {
	needed, err := i.ELF.ImportedLibraries()
	if err != nil {
		return nil, err
	}
	for _, name := range needed {
		text := C.CString(name)
		path := C.GoString(C.isolated_library(text))
		C.free(unsafe.Pointer(text))
		if path == "" && i.HasOnItsPath(name) {
			continue
		}
		// A library that needs the program's symbols cannot be opened. Its image may do in its place.
		// One that the program lacks may be one that the linker left out of it as unused.
		_, _, err := d.askMain(C.OPEN_LIBRARY, 0, 0, cmp.Or(path, name))
		if i.CanDoWithout(name) {
			if err != nil || path != "" && !hasName(path, name) {
				unnamed = append(unnamed, name)
			}
		} else if err != nil {
			return nil, err
		}
	}
	return unnamed, nil
}

func hasName(path, name string) bool {
	file, err := elf.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	names, _ := file.DynString(elf.DT_SONAME) // one that cannot be read is no match
	return slices.Contains(names, name)
}

// Global returns the address of one of the image's symbols.
func (m *Module) Global(name string) (addr.Device, error) {
	symbol, found := m.Image.Symbols()[name]
	if !found {
		return 0, fmt.Errorf("the x86-64 image lacks %s", name)
	}
	return m.Bias + addr.Device(symbol.Value), nil
}

// Kernel returns one of the image's kernels.
func (m *Module) Kernel(name string) (device.Kernel, error) { return cpu.FindKernel(m, name) }

// Slot returns the word at an address of the image.
func (m *Module) Slot(address uint64) addr.Device { return *m.slot(address) }

// SetSlot changes the word at an address of the image.
func (m *Module) SetSlot(address uint64, value addr.Device) error {
	*m.slot(address) = value
	return nil
}

func (m *Module) slot(address uint64) *addr.Device {
	return addr.At[addr.Device](m.owner.View(m.Bias + addr.Device(address)))
}

// Redirect makes the image's code use the variable at an address in place of its own, if it can.
func (m *Module) Redirect(name string, to addr.Device) (bool, error) {
	operands, isAll := m.Accesses(name)
	from, err := m.Global(name)
	if !isAll || err != nil {
		return false, err
	}
	return cpu.Shift(operands, int64(to-from), func(address uint64, code []byte) error {
		copy(m.owner.View(m.Bias+addr.Device(address)).Bytes(uintptr(len(code))), code)
		return nil
	})
}

// Start runs the constructors.
func (m *Module) Start(q device.Queue) error { return cpu.Construct(m, m.Image, q) }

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
