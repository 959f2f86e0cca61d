package cpu

// #include "kernel.h"
// void __cxa_finalize(void *library);
import "C"

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"ferry/internal/core/addr"
	"ferry/internal/device"
	"ferry/internal/device/image"
	"ferry/internal/host/descriptor"
	"ferry/internal/host/loader"
)

const maxDevices = C.CPU_MAX_DEVICES

// module is an image that the dynamic loader has loaded from a file in memory.
type module struct {
	owner   *cpu
	image   *image.Image
	serial  uint64
	file    func() (*descriptor.Kept, error)
	path    string                   // set with file
	missing atomic.Pointer[[]string] // the libraries that the file leaves out
	loaded  atomic.Pointer[loaded]
	bind    func() error
	// openers counts the threads in Preload, less one once the module is unloaded. The file outlasts
	// them, since one may be waiting for the loader with its path.
	openers atomic.Int32
}

type loaded struct {
	library loader.Library
	object  loader.Object
}

// Preload lets threads race to open one path, which the loader loads once.
func (c *cpu) Preload(i *image.Image) error {
	fresh := &module{owner: c, image: i, serial: serials.Add(1)}
	fresh.file, fresh.bind = sync.OnceValues(fresh.writeFile), sync.OnceValue(fresh.bindDeviceRoutines)
	shared, _ := c.modules.LoadOrStore(i, fresh)
	m := shared.(*module)
	m.openers.Add(1)
	defer m.leave()
	if m.loaded.Load() != nil {
		return nil
	}
	// An image names every library of its link, even one that the linker left out of the program as unused.
	needed, _ := i.ELF.ImportedLibraries() // the loader reports an image that it cannot read
	var missing []string
	for _, name := range needed {
		if library, err := loader.Open(name); err == nil {
			defer library.Close()
		} else if i.CanDoWithout(name) && !i.HasOnItsPath(name) {
			missing = append(missing, name)
		}
	}
	m.missing.Store(&missing)
	if _, err := m.file(); err != nil {
		return err
	}
	library, err := loader.Open(m.path)
	if err != nil {
		return fmt.Errorf("loading the x86-64 image: %w", err)
	}
	if !m.loaded.CompareAndSwap(nil, &loaded{library, library.Object()}) {
		library.Close()
	}
	return nil
}

func (c *cpu) Load(i *image.Image) (device.Module, error) {
	if err := c.Preload(i); err != nil {
		return nil, err
	}
	m, _ := c.modules.Load(i)
	return m.(*module), m.(*module).bind()
}

// pathOf names the process by its number, so that a debugger can open the path too. The loader knows
// a library by its path and may keep one after dlclose, so a descriptor that is used again must be
// spelled anew: the image's serial number goes in as a row of "/" and "./".
func (m *module) pathOf(number int) string {
	serial := strings.NewReplacer("0", "/", "1", "./").Replace(strconv.FormatUint(m.serial, 2))
	return fmt.Sprintf("/proc/%s/fd/%s%d", processName(), serial, number)
}

var serials atomic.Uint64

var processName = sync.OnceValue(func() string {
	number, _ := os.Readlink("/proc/self") // without /proc, loading fails and names the path
	return number
})

func (m *module) writeFile() (*descriptor.Kept, error) {
	number, err := unix.MemfdCreate("ferry-image", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, fmt.Errorf("creating a file in memory for the x86-64 image: %w", err)
	}
	file := descriptor.Keep(number, unix.O_RDWR, func() string { return "/memfd:ferry-image" })
	if _, err = file.WriteAt(m.image.Unlinked(*m.missing.Load()...), 0); err == nil {
		number, err = file.Number()
	}
	m.path = m.pathOf(number)
	loader.Remember(m.path, m.image.Bytes)
	return file, err
}

// bindDeviceRoutines gives the image device-side versions of what libomp would answer for the host.
func (m *module) bindDeviceRoutines() error {
	number := C.int(m.owner.config.Number)
	return m.loaded.Load().object.Rebind(map[string]addr.Host{
		"omp_get_device_num":         addr.Host(C.cpu_constant(number)),
		"omp_get_max_teams":          addr.Host(C.cpu_max_teams_of(number)),
		"omp_get_teams_thread_limit": addr.Host(C.cpu_teams_thread_limit_of(number)),
		"__kmpc_push_num_teams":      addr.Host(C.cpu_push_num_teams()),
		"omp_is_initial_device":      addr.Host(C.cpu_constant(0)),
	})
}

func (m *module) Global(name string) (addr.Device, error) {
	symbol, found := m.image.Symbols()[name]
	if !found {
		return 0, fmt.Errorf("the x86-64 image lacks %s", name)
	}
	return addr.Device(m.loaded.Load().object.Bias) + addr.Device(symbol.Value), nil
}

func (m *module) Kernel(name string) (device.Kernel, error) { return FindKernel(m, name) }

// FindKernel returns a kernel of a loaded x86-64 image.
func FindKernel(m device.Module, name string) (device.Kernel, error) {
	address, err := m.Global(name)
	k := &kernel{function: address}
	// Only flang's kernels have an environment on this device.
	if environment, lacking := m.Global(name + "_kernel_environment"); err == nil && lacking == nil {
		k.environment = environment
		k.runLeague, err = m.Global("ferry_run_league")
	}
	return k, err
}

func (m *module) Slot(address uint64) addr.Device {
	return *addr.At[addr.Device](m.loaded.Load().object.Bias + addr.Host(address))
}

func (m *module) SetSlot(address uint64, value addr.Device) error {
	object := m.loaded.Load().object
	return object.Store(object.Bias+addr.Host(address), addr.Host(value))
}

func (m *module) Redirect(name string, to addr.Device) (bool, error) {
	operands, isAll := m.image.Accesses(name)
	from, err := m.Global(name)
	if !isAll || err != nil {
		return false, err
	}
	return Shift(operands, int64(to-from), func(address uint64, code []byte) error {
		return loader.Patch(m.loaded.Load().object.Bias+addr.Host(address), code)
	})
}

func (m *module) Start(q device.Queue) error { return Construct(m, m.image, q) }

// Stop runs the destructors while the images that they may call are still loaded.
func (m *module) Stop(device.Queue) error {
	if handle, lacking := m.Global("__dso_handle"); lacking == nil {
		C.__cxa_finalize(addr.Host(handle).Pointer())
	}
	return nil
}

func (m *module) Unload() error {
	m.owner.modules.Delete(m.image)
	m.loaded.Load().library.Close()
	m.leave()
	return nil
}

func (m *module) leave() {
	if m.openers.Add(-1) < 0 {
		file, _ := m.file() // it was written, or the module would not have been loaded
		file.Close()        // a late opener closes it again, to no effect
		loader.Forget(m.path)
	}
}

type kernel struct {
	function, environment, runLeague addr.Device
	isConstructor                    bool
}

func (kernel) MaxThreads() int  { return 0 }
func (kernel) Resident(int) int { return 0 }
