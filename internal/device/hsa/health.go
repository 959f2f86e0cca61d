package hsa

/*
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

// The runtime's event thread runs these handlers. They only leave a record, and never enter Go.

struct fault_record {
	uint64_t event[4]; // an hsa_amd_event_t
	uint32_t recorded, wanted_kind;
	int64_t in_flight;
};

int ferry_hsa_on_event(const uint32_t *event, struct fault_record *record) {
	// Another library's fault is left to the runtime, which aborts; nothing of Ferry's would report it.
	if (*event != record->wanted_kind || __atomic_load_n(&record->in_flight, __ATOMIC_ACQUIRE) == 0)
		return 0x1000;
	memcpy(record->event, event, sizeof record->event);
	__atomic_store_n(&record->recorded, 1, __ATOMIC_RELEASE);
	return 0;
}

void ferry_hsa_on_queue_error(uint32_t status, void *queue, uint32_t *record) {
	__atomic_store_n(record, status, __ATOMIC_RELEASE);
}

void ferry_hsa_do_nothing(void *unused) {}
*/
import "C"

import (
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"
	"unsafe"

	"ferry/internal/core/addr"
	"ferry/internal/device"
	"ferry/internal/host/rescue"
	"ferry/internal/host/spin"
)

// patrolEvery is how often waiters look for a failure that nothing told them of.
const patrolEvery = 20 * time.Millisecond

// pageSize is the precision of a fault's address.
const pageSize = 4096

var errCopyFailed = errors.New("a copy failed: AMD's runtime made its completion signal negative")

// faults is written by the handler. The runtime reports one fault in a process's life.
var faults = (*C.struct_fault_record)(C.calloc(1, C.sizeof_struct_fault_record))

func inFlight() *atomic.Int64 { return (*atomic.Int64)(unsafe.Pointer(&faults.in_flight)) }

func watchFaults() (*services, error) {
	faults.wanted_kind = eventMemoryFault
	if err := registerHandler.call(uintptr(C.ferry_hsa_on_event), uintptr(unsafe.Pointer(faults))); err != nil {
		return nil, err
	}
	return reserveServices()
}

// health is a device's first failure.
type health struct {
	failure    atomic.Pointer[error]
	queueError *atomic.Uint32 // a status, written by the handler
	opened     time.Time
	nextPatrol atomic.Int64 // since opened
}

func (h *health) start() { h.queueError, h.opened = (*atomic.Uint32)(C.calloc(1, 4)), time.Now() }

// queueErrorHandler returns the callback of a ring, and its argument.
func (h *health) queueErrorHandler() (callback, record uintptr) {
	return uintptr(C.ferry_hsa_on_queue_error), uintptr(unsafe.Pointer(h.queueError))
}

// fail returns the device's first failure, which is err if there was none.
func (g *gpu) fail(err error) error {
	g.health.failure.CompareAndSwap(nil, &err)
	return *g.health.failure.Load()
}

// failure returns nil while the device works.
func (g *gpu) failure() error {
	if first := g.health.failure.Load(); first != nil {
		return *first
	}
	if atomic.LoadUint32((*uint32)(&faults.recorded)) != 0 {
		return g.fail(g.explainFault((*systemEvent)(unsafe.Pointer(&faults.event))))
	}
	if code := g.health.queueError.Load(); code != 0 {
		return g.fail(explainQueueError(status(code)))
	}
	return nil
}

// patrol is failure for a thread that waits. It finds a failed copy of another queue, which may
// hold up a shared ring. It also wakes the runtime's event thread, which then reads all its signals
// again: faults, queue errors and requests for stack memory get through even if their interrupt is lost.
func (g *gpu) patrol() error {
	now, due := int64(time.Since(g.health.opened)), g.health.nextPatrol.Load()
	if now >= due && g.health.nextPatrol.CompareAndSwap(due, now+int64(patrolEvery)) {
		_ = runOnEventThread.call(uintptr(C.ferry_hsa_do_nothing), 0)
		for _, op := range g.operations.everyOne() {
			if op.remaining() < 0 {
				return g.fail(errCopyFailed)
			}
		}
	}
	return g.failure()
}

// await returns when ready holds or the device fails.
func (g *gpu) await(ready func() bool) error {
	var waiter spin.Waiter
	for !ready() {
		if err := g.patrol(); err != nil {
			return err
		}
		waiter.Step()
	}
	return nil
}

// abandonOnFailure runs a call that waits for the GPU inside the runtime, where a fault would hold it forever.
func (g *gpu) abandonOnFailure(call func() error) error {
	if err := g.failure(); err != nil {
		return err
	}
	result := make(chan error, 1)
	rescue.Go(func() { result <- call() })
	if err := g.await(func() bool { return len(result) > 0 }); err != nil {
		return err
	}
	return <-result
}

var faultReasons = []struct {
	bit  uint32
	text string
}{
	{faultNotPresent, "nothing is mapped there"},
	{faultReadOnly, "the page is read-only"},
	{faultNoExecute, "the page holds no code"},
	{faultHostOnly, "only the host may touch the page"},
	{faultDRAMError | faultSRAMError, "the GPU's memory had an uncorrectable error"},
	{faultHang, "the driver reset the GPU after a hang"},
	{faultImprecise, "the address may be inexact"},
}

func (g *gpu) explainFault(event *systemEvent) error {
	if err := g.services.missingAt(event.address); err != nil {
		return err
	}
	var reasons []string
	for _, reason := range faultReasons {
		if event.reasons&reason.bit != 0 {
			reasons = append(reasons, reason.text)
		}
	}
	if reasons == nil {
		reasons = []string{"the driver gave no reason"}
	}
	return &device.AddressFault{
		Address: addr.Device(event.address &^ (pageSize - 1)), Span: pageSize, Reason: strings.Join(reasons, "; "),
	}
}

func explainQueueError(code status) error {
	switch code {
	case statusException:
		return device.Fault(device.ErrKernelFault, fmt.Errorf("a kernel trapped, as it does on a failed assert, on abort, or when the device heap (LIBOMPTARGET_HEAP_SIZE) is full (%w)", code))
	case statusApertureViolation:
		return device.Fault(device.ErrBadAccess, fmt.Errorf("a kernel followed a wild pointer, or overran its team's memory or its stack (LIBOMPTARGET_STACK_SIZE) (%w)", code))
	case statusOutOfResources:
		return fmt.Errorf("there is no memory for a kernel's stacks; lower LIBOMPTARGET_STACK_SIZE or free some (%w)", code)
	}
	return fmt.Errorf("the GPU stopped a queue: %w", code)
}
