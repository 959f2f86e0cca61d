package ompt

// #include "tool.h"
import "C"

import (
	"math"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"

	"ferry/internal/core/event"
	"ferry/internal/device"
)

// toolDevice is a device as the tool knows it. It lasts as long as the process.
type toolDevice struct {
	handle    C.tool_device
	kind      []byte // a C string
	immediate bool
	live      atomic.Bool // between the initialize and finalize callbacks
	trace     trace
}

var (
	devices   sync.Map // by number
	libraries atomic.Int64
)

func addDevice(number int, info *device.Info) {
	d := &toolDevice{kind: []byte(info.Name + "\x00"), immediate: info.Immediate}
	d.handle = C.tool_device{number: C.int(number), processors: C.int(info.Units)}
	if !info.IsGPU() {
		d.handle.processors = C.int(runtime.NumCPU())
	}
	d.trace.device = uintptr(number)
	devices.Store(number, d)
	liveDevice(number)
}

func deviceAt(number int) *toolDevice {
	d, _ := devices.Load(number)
	return d.(*toolDevice)
}

// liveDevice introduces a device to the tool: when it is opened, and when it is used again after
// every library had gone.
func liveDevice(number int) *toolDevice {
	d := deviceAt(number)
	if !d.live.Load() && !d.live.Swap(true) {
		registered.Load().initialize.call(uintptr(number), addressOf(&d.kind[0]), addressOf(&d.handle), uintptr(C.tool_lookup()), 0)
		refresh() // the tool may register more from there
	}
	return d
}

// none is ompt_addr_none, and -1 as an offset or a device number.
const none = math.MaxUint64

func (d *toolDevice) load(m *event.Module) {
	bytes := m.Image.Bytes
	registered.Load().load.call(d.trace.device, 0, none, none, uintptr(len(bytes)), addressOf(unsafe.SliceData(bytes)), none, uintptr(lastID.Add(1)))
}

// LibraryRegistered counts a program or library that can offload.
func LibraryRegistered() { libraries.Add(1) }

// LibraryUnregistered finalizes the devices after the last library. At exit, that is before libomp
// finalizes the tool.
func LibraryUnregistered() {
	if libraries.Add(-1) > 0 || registered.Load() == nil {
		return
	}
	for number := range hostNumber {
		if _, opened := devices.Load(number); opened && deviceAt(number).live.Swap(false) {
			trace := &deviceAt(number).trace
			trace.flush()
			registered.Load().finalize.call(uintptr(number))
			trace.stop()
		}
	}
}
