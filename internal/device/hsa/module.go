package hsa

// #include <stdlib.h>
import "C"

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"unsafe"

	"ferry/internal/core/addr"
	"ferry/internal/device"
	"ferry/internal/device/hsa/codeobject"
	"ferry/internal/device/image"
)

// Symbols that LLVM puts in an image.
const (
	constructorKernel = "amdgcn.device.init"
	destructorKernel  = "amdgcn.device.fini"
	heapSymbol        = "__omp_rtl_device_memory_pool" // its address and size
)

// heapShare is the fraction of the GPU's memory that an image's heap takes by default.
const heapShare = 256

type module struct {
	gpu                *gpu
	image              *image.Image
	object             *codeobject.CodeObject
	code               unsafe.Pointer // a copy of the image, which the runtime reads for as long as it is loaded
	reader, executable uintptr
	heap               addr.Device
	printRing          *printRing
}

func (g *gpu) Load(from *image.Image) (device.Module, error) {
	object, err := codeobject.Read(from)
	if err != nil {
		return nil, err
	}
	m := &module{gpu: g, image: from, object: object, code: C.CBytes(from.Bytes)}
	err = g.abandonOnFailure(func() error {
		err := m.load()
		if err != nil {
			_ = m.destroy()
		}
		return err
	})
	if err != nil && g.failure() == nil && object.Version > codeobject.OldestVersion {
		err = fmt.Errorf("%w; a code object of version %d needs ROCm 6.3 or later, so update it or rebuild with -mcode-object-version=%d",
			err, object.Version, codeobject.OldestVersion)
	}
	if err != nil {
		return nil, err
	}
	return m, nil
}

func (m *module) load() error {
	if err := readerCreate.call(uintptr(m.code), uintptr(len(m.image.Bytes)), uintptr(unsafe.Pointer(&m.reader))); err != nil {
		return err
	}
	if err := executableCreate.call(m.gpu.profile, roundToDefault, 0, uintptr(unsafe.Pointer(&m.executable))); err != nil {
		return err
	}
	if err := executableLoad.call(m.executable, m.gpu.agent, m.reader, 0, 0); err != nil {
		return err
	}
	return executableFreeze.call(m.executable, 0)
}

func (m *module) Unload() error { return m.gpu.abandonOnFailure(m.destroy) }

func (m *module) destroy() (err error) {
	if m.executable != 0 {
		err = executableDestroy.call(m.executable)
	}
	if m.reader != 0 {
		err = errors.Join(err, readerDestroy.call(m.reader))
	}
	if m.heap != 0 {
		err = errors.Join(err, poolFree.call(uintptr(m.heap)))
	}
	C.free(m.code)
	return errors.Join(err, m.takePrintRingBack())
}

func (m *module) symbol(name string, property uintptr) (uintptr, error) {
	q := query{get: symbolGetInfo}
	agent := m.gpu.agent
	err := symbolByName.call(m.executable, uintptr(unsafe.Pointer(cString(name))), uintptr(unsafe.Pointer(&agent)), uintptr(unsafe.Pointer(&q.object)))
	if err != nil {
		return 0, fmt.Errorf("the image has no symbol %s (%w)", name, err)
	}
	address := attribute[uintptr](&q, property)
	return address, q.err
}

func (m *module) Global(name string) (addr.Device, error) {
	address, err := m.symbol(name, symbolVariableAddress)
	return addr.Device(address), err
}

func (m *module) Kernel(name string) (device.Kernel, error) {
	metadata := m.object.Kernels[name]
	if metadata == nil {
		return nil, fmt.Errorf("the image has no kernel %s", name)
	}
	descriptor, err := m.symbol(metadata.Descriptor, symbolKernelObject)
	if err != nil {
		return nil, err
	}
	return m.gpu.newKernel(metadata, descriptor)
}

func (m *module) Start(q device.Queue) error {
	if err := m.giveHeap(q); err != nil {
		return err
	}
	if err := m.givePrintRing(q); err != nil {
		return err
	}
	if err := m.refuseRPC(q); err != nil {
		return err
	}
	return m.runIfPresent(q, constructorKernel)
}

func (m *module) Stop(q device.Queue) error { return m.runIfPresent(q, destructorKernel) }

func (m *module) runIfPresent(q device.Queue, name string) error {
	if m.object.Kernels[name] == nil {
		return nil
	}
	k, err := m.Kernel(name)
	if err != nil {
		return err
	}
	return q.Launch(&device.Launch{Kernel: k})
}

// optionalGlobal returns zero if the image has no such global.
func (m *module) optionalGlobal(name string) addr.Device {
	address, _ := m.Global(name)
	return address
}

// write returns when the words are on the device, as a copy from memory that is not pinned does.
func write(q device.Queue, to addr.Device, words ...uint64) error {
	defer runtime.KeepAlive(&words[0])
	return q.CopyIn(to, addr.Of(&words[0]), uintptr(8*len(words)))
}

// giveHeap provides the memory behind malloc, and behind a team's variables once its LDS is full.
func (m *module) giveHeap(q device.Queue) (err error) {
	record := m.optionalGlobal(heapSymbol)
	if record == 0 {
		return nil
	}
	size := cmp.Or(m.gpu.config.HeapBytes, m.gpu.info.Memory/heapShare)
	if m.heap, err = allocate(m.gpu.pool, size); err != nil {
		return fmt.Errorf("a device heap of %d bytes (LIBOMPTARGET_HEAP_SIZE): %w", size, err)
	}
	return write(q, record, uint64(m.heap), uint64(size))
}

// refuseRPC points the image's RPC client, which starts with a count of ports and the addresses of
// its mailboxes, at the window of that service.
func (m *module) refuseRPC(q device.Queue) error {
	client := new(m.optionalGlobal(image.RPCClient))
	if pointer := m.optionalGlobal(image.RPCPointer); pointer != 0 {
		if err := q.CopyOut(addr.Of(client), pointer, addr.PointerSize); err != nil {
			return err
		}
	}
	if *client == 0 {
		return nil
	}
	window := m.gpu.services.window(rpcService)
	return write(q, *client, 1, window, window, window, window)
}
