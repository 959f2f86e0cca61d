// Package cuda runs NVIDIA images through the driver API. It uses each GPU's primary context, so
// a program can mix in CUDA libraries.
package cuda

import (
	"cmp"
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"ferry/internal/core/addr"
	"ferry/internal/device"
	"ferry/internal/device/image"
	"ferry/internal/host/outside"
	"ferry/internal/host/spin"
)

// Kind is the cuda back end.
var Kind = device.Kind{Name: "cuda", Target: image.NVIDIA, Find: find}

// clockHertz is the rate of the timer that an image reads for omp_get_wtime.
const clockHertz = 1e9

type gpu struct {
	context
	handle      uintptr
	info        device.Info
	capability  int                  // such as 90
	events      [2]spin.Stack[event] // released ones: untimed, and timed
	kernelCount atomic.Uint64
	graphsLeft  atomic.Int64
	contention  device.Contention
	slack       func() time.Duration // of a device.Bracket
	peers       sync.Map             // the GPUs that it has tried to get direct access to
	// Without this, as under WSL, the host may touch managed memory only once the driver itself has seen the kernels end.
	managesConcurrently bool
}

func find() ([]device.Device, error) {
	if err := openDriver(); err != nil {
		return nil, err
	}
	count, err := query[int32](0, cuDeviceGetCount, 0, 0)
	var gpus []device.Device
	for ordinal := 0; err == nil && ordinal < int(count); ordinal++ {
		g := &gpu{}
		g.slack = sync.OnceValue(g.measureSlack)
		gpus, err = append(gpus, g), g.describe(ordinal)
	}
	if err != nil {
		return nil, err
	}
	return gpus, nil
}

func (g *gpu) describe(ordinal int) error {
	handle, err := query[int32](0, cuDeviceGet, 0, 0, uintptr(ordinal))
	if err != nil {
		return err
	}
	g.handle = uintptr(handle)
	name, nameErr := query[[256]byte](0, cuDeviceGetName, 0, 0, 255, g.handle)
	id, idErr := query[[16]byte](0, cuDeviceGetUuid, 0, 0, g.handle)
	memory, memoryErr := query[uintptr](0, cuDeviceTotalMem, 0, 0, g.handle)
	err = cmp.Or(nameErr, idErr, memoryErr)
	attribute := func(which uintptr) int {
		value, attributeErr := query[int32](0, cuDeviceGetAttribute, 0, 0, which, g.handle)
		err = cmp.Or(err, attributeErr)
		return int(value)
	}
	g.capability = 10*attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) + attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)
	g.managesConcurrently = attribute(CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS) != 0
	g.info = device.Info{
		Kind: "cuda", Driver: "libcuda.", Name: addr.Of(&name[0]).Text(), Arch: "sm_" + strconv.Itoa(g.capability),
		UID:    fmt.Sprintf("GPU-%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:]),
		Memory: memory, Staged: true, UsesPinned: true, ReachesHost: attribute(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS) != 0,
		Units: attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT), WarpSize: attribute(CU_DEVICE_ATTRIBUTE_WARP_SIZE),
		MaxThreads: attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK), ClockHertz: clockHertz, SharedBytes: sharedBytes,
		Unpooled: outside.HasComputeSanitizer(), // it knows only the bounds of the driver's blocks
	}
	runtime.KeepAlive(&name)
	return err
}

// sharedBytes is what every NVIDIA GPU gives a team. Later ones give more to a kernel that asks.
const sharedBytes = 48 << 10

func (g *gpu) Info() device.Info { return g.info }

// Runs follows the rule for cubins: the same major version, and no later minor one.
func (g *gpu) Runs(i *image.Image) bool {
	built, err := strconv.Atoi(strings.TrimPrefix(i.Arch, "sm_"))
	return i.Target == image.NVIDIA && i.Bitcode == nil && err == nil && built/10 == g.capability/10 && built <= g.capability
}

func (g *gpu) Open(config device.Config) (err error) {
	if hasNewerFunctions {
		g.graphsLeft.Store(int64(config.Graphs))
	}
	g.context, err = query[context](0, cuDevicePrimaryCtxRetain, 0, 0, g.handle)
	if err == nil && config.StackBytes != 0 {
		err = g.call(cuCtxSetLimit, CU_LIMIT_STACK_SIZE, config.StackBytes)
	}
	if err == nil && config.HeapBytes != 0 {
		err = g.call(cuCtxSetLimit, CU_LIMIT_MALLOC_HEAP_SIZE, config.HeapBytes)
	}
	return err
}

func (g *gpu) Alloc(space device.Space, size uintptr) (addr.Device, error) {
	switch space {
	case device.Pinned:
		return query[addr.Device](g.context, cuMemHostAlloc, 0, 0, size, CU_MEMHOSTALLOC_PORTABLE|CU_MEMHOSTALLOC_DEVICEMAP)
	case device.Shared:
		return query[addr.Device](g.context, cuMemAllocManaged, 0, 0, size, CU_MEM_ATTACH_GLOBAL)
	default:
		return query[addr.Device](g.context, cuMemAlloc, 0, 0, size)
	}
}

func (g *gpu) Free(space device.Space, block addr.Device) error {
	if space == device.Pinned {
		return g.call(cuMemFreeHost, uintptr(block))
	}
	return g.call(cuMemFree, uintptr(block))
}

func (g *gpu) Pin(begin addr.Host, size uintptr) (addr.Device, error) {
	if err := g.call(cuMemHostRegister, uintptr(begin), size, CU_MEMHOSTREGISTER_PORTABLE|CU_MEMHOSTREGISTER_DEVICEMAP); err != nil {
		return 0, err
	}
	return query[addr.Device](g.context, cuMemHostGetDevicePointer, 0, 0, uintptr(begin), 0)
}

func (g *gpu) Unpin(begin addr.Host) error { return g.call(cuMemHostUnregister, uintptr(begin)) }

// pointerQuery is the arguments and the results of cuPointerGetAttributes.
type pointerQuery struct {
	attributes [3]int32
	results    [3]addr.Host
	allocation
}

type allocation struct {
	memoryType uint32 // 0 for memory that the driver does not know
	begin      addr.Host
	size       uintptr
}

func (g *gpu) IsPinned(begin addr.Host, size uintptr) bool {
	a, answered := g.allocationAt(begin)
	return answered && a.memoryType == CU_MEMORYTYPE_HOST && a.begin <= begin && uintptr(begin-a.begin)+size <= a.size
}

// Knows takes a refusal for a yes, which is the safe answer.
func (g *gpu) Knows(address addr.Host) bool {
	a, answered := g.allocationAt(address)
	return !answered || a.memoryType != 0
}

func (g *gpu) allocationAt(address addr.Host) (a allocation, answered bool) {
	q := pointerQueries.Get().(*pointerQuery)
	defer pointerQueries.Put(q)
	*q = pointerQuery{
		attributes: [...]int32{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE},
		results:    [...]addr.Host{addr.Of(&q.memoryType), addr.Of(&q.begin), addr.Of(&q.size)},
	}
	code := g.status(cuPointerGetAttributes, uintptr(len(q.attributes)),
		uintptr(addr.Of(&q.attributes)), uintptr(addr.Of(&q.results)), uintptr(address))
	return q.allocation, code == 0
}

var pointerQueries = sync.Pool{New: func() any { return new(pointerQuery) }}
