// Amdrig builds as libhsakmt.so.1, the library through which AMD's HSA runtime reaches its kernel
// driver. With it on the library path the real runtime finds emulated gfx90a GPUs. The variable
// AMDRIG holds the options of driver.ParseOptions.
package main

/*
#include "thunk.h"
*/
import "C"

import (
	"os"
	"sync/atomic"
	"time"
	"unsafe"

	"ferry/test/amdrig/driver"
)

const success = C.HSAKMT_STATUS_SUCCESS

var (
	rig        driver.Driver
	events     = (*[driver.MaxEvents]C.HsaEvent)(C.calloc(driver.MaxEvents, C.sizeof_HsaEvent))
	faultEvent *C.HsaEvent
	mailboxes  unsafe.Pointer // a word for each event, which GPUs write before they interrupt
)

func main() {}

func status(ok bool) C.HSAKMT_STATUS {
	if ok {
		return success
	}
	return C.HSAKMT_STATUS_ERROR
}

func addressOf(p unsafe.Pointer) uint64 { return uint64(uintptr(p)) }

const allGPUs = 1<<(driver.MaxGPUs+1) - 2

//export rigOpen
func rigOpen() {
	var err error
	if rig.Options, err = driver.ParseOptions(os.Getenv("AMDRIG")); err != nil {
		driver.Fatal(err)
	}
	if mailboxes, err = rig.Allocate(0, 8*driver.MaxEvents, 0, true); err != nil {
		driver.Fatal(err)
	}
	rig.Map(addressOf(mailboxes), allGPUs)
	rig.OnFault = func(node uint32, page uint64) driver.EventID {
		C.record_fault(faultEvent, C.HSAuint32(node), C.HSAuint64(page))
		return driver.EventID(faultEvent.EventId)
	}
	C.rig_gpus, C.rig_xnack = C.uint(rig.GPUs), C.bool(rig.XNACK)
}

//export hsaKmtGetClockCounters
func hsaKmtGetClockCounters(_ C.HSAuint32, counters *C.HsaClockCounters) C.HSAKMT_STATUS {
	now := C.HSAuint64(driver.Ticks())
	*counters = C.HsaClockCounters{GPUClockCounter: now, CPUClockCounter: now, SystemClockCounter: now, SystemClockFrequencyHz: 1e9}
	return success
}

//export hsaKmtAllocMemory
func hsaKmtAllocMemory(node C.HSAuint32, size C.HSAuint64, flags C.HsaMemFlags, result *unsafe.Pointer) C.HSAKMT_STATUS {
	var err error
	*result, err = rig.Allocate(uint32(node), uint64(size), uint32(C.flag_bits(flags)), bool(C.host_has_access(flags)))
	if err != nil {
		return C.HSAKMT_STATUS_NO_MEMORY
	}
	return success
}

//export hsaKmtFreeMemory
func hsaKmtFreeMemory(p unsafe.Pointer, _ C.HSAuint64) C.HSAKMT_STATUS {
	return status(rig.Free(addressOf(p)))
}

//export hsaKmtRegisterMemoryWithFlags
func hsaKmtRegisterMemoryWithFlags(p unsafe.Pointer, size C.HSAuint64, flags C.HsaMemFlags) C.HSAKMT_STATUS {
	rig.Pin(unsafe.Slice((*byte)(p), size), uint32(C.flag_bits(flags)))
	return success
}

//export hsaKmtDeregisterMemory
func hsaKmtDeregisterMemory(p unsafe.Pointer) C.HSAKMT_STATUS {
	rig.Unpin(addressOf(p))
	return success
}

func mapMemory(p unsafe.Pointer, nodes uint32, onGPU *C.HSAuint64) C.HSAKMT_STATUS {
	if onGPU != nil {
		*onGPU = C.HSAuint64(addressOf(p))
	}
	return status(rig.Map(addressOf(p), nodes))
}

//export hsaKmtMapMemoryToGPU
func hsaKmtMapMemoryToGPU(p unsafe.Pointer, _ C.HSAuint64, onGPU *C.HSAuint64) C.HSAKMT_STATUS {
	return mapMemory(p, allGPUs, onGPU)
}

//export hsaKmtMapMemoryToGPUNodes
func hsaKmtMapMemoryToGPUNodes(p unsafe.Pointer, _ C.HSAuint64, onGPU *C.HSAuint64, flags C.HsaMemMapFlags,
	count C.HSAuint64, list *C.HSAuint32,
) C.HSAKMT_STATUS {
	var nodes uint32
	for _, node := range unsafe.Slice(list, count) {
		nodes |= 1 << node
	}
	return mapMemory(p, nodes, onGPU)
}

//export hsaKmtUnmapMemoryToGPU
func hsaKmtUnmapMemoryToGPU(p unsafe.Pointer) C.HSAKMT_STATUS { return mapMemory(p, 0, nil) }

//export rigFindRegion
func rigFindRegion(address C.HSAuint64, result *C.struct_region) C.bool {
	r := rig.Find(uint64(address))
	if r != nil {
		*result = C.struct_region{
			address: C.HSAuint64(r.Address), size: C.HSAuint64(r.Size), node: C.HSAuint32(r.Node),
			flags: C.HSAuint32(r.Flags), mapped: C.HSAuint32(r.Nodes()), pinned: C.bool(r.Pinned),
		}
	}
	return r != nil
}

//export hsaKmtCreateEvent
func hsaKmtCreateEvent(descriptor *C.HsaEventDescriptor, manualReset, signaled C.bool, result **C.HsaEvent) C.HSAKMT_STATUS {
	id := rig.CreateEvent(bool(manualReset), bool(signaled))
	if id == 0 {
		return C.HSAKMT_STATUS_OUT_OF_RESOURCES
	}
	event := &events[id]
	C.describe_event(event, C.HSA_EVENTID(id), descriptor.EventType, unsafe.Add(mailboxes, 8*id))
	if descriptor.EventType == C.HSA_EVENTTYPE_MEMORY {
		faultEvent = event
	}
	*result = event
	return success
}

//export hsaKmtDestroyEvent
func hsaKmtDestroyEvent(event *C.HsaEvent) C.HSAKMT_STATUS {
	if event != nil {
		rig.DestroyEvent(driver.EventID(event.EventId))
	}
	return status(event != nil)
}

//export hsaKmtSetEvent
func hsaKmtSetEvent(event *C.HsaEvent) C.HSAKMT_STATUS {
	rig.SetEvent(driver.EventID(event.EventId))
	return success
}

//export hsaKmtWaitOnMultipleEvents
func hsaKmtWaitOnMultipleEvents(list **C.HsaEvent, count C.HSAuint32, all C.bool, milliseconds C.HSAuint32) C.HSAKMT_STATUS {
	if all && count > 1 {
		return C.HSAKMT_STATUS_NOT_IMPLEMENTED
	}
	var ids []driver.EventID
	for _, event := range unsafe.Slice(list, count) {
		if event == nil {
			return C.HSAKMT_STATUS_INVALID_HANDLE
		}
		ids = append(ids, driver.EventID(event.EventId))
	}
	if !rig.Wait(ids, time.Duration(milliseconds)*time.Millisecond) {
		return C.HSAKMT_STATUS_WAIT_TIMEOUT
	}
	return success
}

//export hsaKmtCreateQueue
func hsaKmtCreateQueue(node C.HSAuint32, kind C.HSA_QUEUE_TYPE, _ C.HSAuint32, priority C.HSA_QUEUE_PRIORITY,
	ring unsafe.Pointer, size C.HSAuint64, errorEvent *C.HsaEvent, resource *C.HsaQueueResource,
) C.HSAKMT_STATUS {
	pointers := C.complete_queue_resource(resource)
	q := &driver.Queue{
		Node: uint32(node), Ring: unsafe.Slice((*byte)(ring), size),
		ReadIndex: (*atomic.Uint64)(pointers.read_index), WriteIndex: (*atomic.Uint64)(pointers.write_index),
		Doorbell: (*atomic.Int64)(pointers.doorbell), ErrorReason: (*atomic.Int64)(unsafe.Pointer(resource.ErrorReason)),
	}
	switch kind {
	case C.HSA_QUEUE_COMPUTE_AQL:
		q.ErrorEvent = driver.EventID(errorEvent.EventId)
		resource.QueueId = C.HSA_QUEUEID(rig.StartCompute(q))
	case C.HSA_QUEUE_SDMA:
		resource.QueueId = C.HSA_QUEUEID(rig.StartDMA(q))
	default:
		return C.HSAKMT_STATUS_NOT_SUPPORTED
	}
	return success
}

//export hsaKmtDestroyQueue
func hsaKmtDestroyQueue(id C.HSA_QUEUEID) C.HSAKMT_STATUS { return status(rig.StopQueue(int64(id))) }
