package cuda

import (
	"cmp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"ferry/internal/core/addr"
	"ferry/internal/device"
	"ferry/internal/device/image"
	"ferry/internal/host/spin"
)

type module struct {
	gpu    *gpu
	handle uintptr
	image  *image.Image // the driver reads kernels from it when they are first used
	prints bool
	graphs spin.Stack[graph]
}

func (g *gpu) Load(i *image.Image) (device.Module, error) {
	if callsHost(i) {
		return nil, errRPC
	}
	handle, err := query[uintptr](g.context, cuModuleLoadData, 0, 0, uintptr(addr.Of(&i.Bytes[0])))
	if err != nil {
		return nil, err
	}
	return &module{gpu: g, handle: handle, image: i, prints: i.Imports("vprintf")}, nil
}

func (m *module) Unload() error {
	return cmp.Or(m.destroyGraphs(), m.gpu.call(cuModuleUnload, m.handle))
}

func (m *module) Global(name string) (addr.Device, error) {
	return withText(name, func(text uintptr) (addr.Device, error) {
		return query[addr.Device](m.gpu.context, cuModuleGetGlobal, 0, 0, 0, m.handle, text)
	})
}

type kernel struct {
	module      *module
	number      uint64 // never used again, unlike the handle
	handle      uintptr
	maxThreads  int
	argBytes    func() uintptr // 0 if the image does not say
	registers   func() int
	sharedLimit atomic.Uint32 // what the driver has been told to allow
	raising     sync.Mutex    // keeps a smaller limit from reaching the driver last
}

func (m *module) Kernel(name string) (device.Kernel, error) {
	handle, err := withText(name, func(text uintptr) (uintptr, error) {
		return query[uintptr](m.gpu.context, cuModuleGetFunction, 0, 0, m.handle, text)
	})
	if err != nil {
		return nil, err
	}
	threads, err := query[int32](m.gpu.context, cuFuncGetAttribute, 0, 0, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, handle)
	k := &kernel{module: m, number: m.gpu.kernelCount.Add(1), handle: handle, maxThreads: int(threads)}
	k.argBytes = sync.OnceValue(func() uintptr { return m.image.ParameterBytes(name) })
	k.registers = sync.OnceValue(func() int {
		count, _ := query[int32](m.gpu.context, cuFuncGetAttribute, 0, 0, CU_FUNC_ATTRIBUTE_NUM_REGS, handle) // 0 is unknown
		return int(count)
	})
	return k, err
}

func (k *kernel) Registers() int { return k.registers() }

func (k *kernel) ParameterBytes() uintptr { return k.argBytes() }

func (k *kernel) IsSilent() bool { return !k.module.prints }

func (k *kernel) MaxThreads() int { return k.maxThreads }

// Resident answers one team for each unit if the driver fails, which the launch will then report.
func (k *kernel) Resident(threads int) int {
	teams, _ := query[int32](k.module.gpu.context, cuOccupancyMaxActiveBlocks, 0, 0, k.handle, uintptr(threads), 0)
	return max(int(teams), 1) * k.module.gpu.info.Units
}

// allowShared opts in to more dynamic shared memory than the driver gives a kernel by default.
func (k *kernel) allowShared(bytes uint32) error {
	if bytes <= k.sharedLimit.Load() {
		return nil
	}
	k.raising.Lock()
	defer k.raising.Unlock()
	bytes = max(bytes, k.sharedLimit.Load())
	err := k.module.gpu.call(cuFuncSetAttribute, k.handle, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, uintptr(bytes))
	if err == nil {
		k.sharedLimit.Store(bytes)
	}
	return err
}

func (m *module) Start(q device.Queue) error { return m.runArray(q, "init") }
func (m *module) Stop(q device.Queue) error  { return m.runArray(q, "fini") }

// runArray runs the constructors or destructors. NVIDIA's linker builds no array of them, so clang
// leaves a global for each, named with its priority last, and a kernel that walks an array.
func (m *module) runArray(q device.Queue, kind string) error {
	walker := "nvptx$device$" + kind
	if _, present := m.image.Symbols()[walker]; !present {
		return nil
	}
	var names []string
	for name := range m.image.Symbols() {
		if strings.HasPrefix(name, "__"+kind+"_array_object_") {
			names = append(names, name)
		}
	}
	slices.SortFunc(names, func(x, y string) int {
		return cmp.Or(cmp.Compare(priority(x), priority(y)), cmp.Compare(m.image.Symbols()[x].Value, m.image.Symbols()[y].Value))
	})
	if len(names) == 0 {
		return nil
	}
	array, err := m.gpu.Alloc(device.Global, uintptr(len(names))*addr.PointerSize)
	if err != nil {
		return err
	}
	return cmp.Or(m.walk(q, walker, "__"+kind+"_array_", names, array), device.Await(q), m.gpu.Free(device.Global, array))
}

func priority(name string) int {
	number, _ := strconv.Atoi(name[strings.LastIndexByte(name, '_')+1:]) // clang always ends the name with one
	return number
}

func (m *module) walk(q device.Queue, walker, boundsPrefix string, names []string, array addr.Device) error {
	for i, name := range names {
		pointer, err := m.Global(name)
		if err == nil {
			err = q.CopyWithin(array+addr.Device(i*addr.PointerSize), pointer, addr.PointerSize)
		}
		if err != nil {
			return err
		}
	}
	bounds := &[...]addr.Device{array, array + addr.Device(len(names)*addr.PointerSize)}
	defer runtime.KeepAlive(bounds)
	for i, suffix := range []string{"start", "end"} {
		pointer, err := m.Global(boundsPrefix + suffix)
		if err == nil {
			err = q.CopyIn(pointer, addr.Of(&bounds[i]), addr.PointerSize)
		}
		if err != nil {
			return err
		}
	}
	k, err := m.Kernel(walker)
	if err == nil {
		err = q.Launch(&device.Launch{Kernel: k, Teams: [3]uint32{1, 1, 1}, Threads: [3]uint32{1, 1, 1}})
	}
	return cmp.Or(err, device.Await(q))
}
