// Package driver stands in for AMD's kernel driver and the GPUs behind it: their page tables,
// events, compute queues and DMA engines. Node 0 is the host, and each further node a gfx90a.
package driver

import (
	"encoding/binary"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"
)

// MaxGPUs is the most GPUs that the rig can have.
const MaxGPUs = 8

var le = binary.LittleEndian

// A Driver is one process's connection to the GPUs.
type Driver struct {
	Options
	// OnFault records a fault where the runtime will look for it, and returns the event to raise.
	OnFault func(node uint32, page uint64) EventID

	memory  addressSpace
	events  eventTable
	queues  sync.Map    // of *Queue, by ID
	faulted atomic.Bool // the driver evicts all of a process's queues at its first fault

	lastQueue, kernels, copies atomic.Int64
}

// Fatal ends the process over something that the rig does not model, so that no test passes by luck.
func Fatal(err error) {
	fmt.Fprintln(os.Stderr, "amdrig: fatal:", err)
	os.Exit(70)
}

// fault reports only the page, as the hardware does.
func (d *Driver) fault(node uint32, address uint64) {
	d.trace("memory fault at %#x", address)
	if !d.faulted.Swap(true) {
		d.interrupt(d.OnFault(node, address&^(pageSize-1)))
	}
}

// A Queue is a ring that the host fills and an engine of one GPU drains.
type Queue struct {
	Node                  uint32
	Ring                  []byte
	ReadIndex, WriteIndex *atomic.Uint64
	Doorbell              *atomic.Int64
	// The runtime learns of a compute queue's error from these two.
	ErrorReason *atomic.Int64
	ErrorEvent  EventID

	driver  *Driver
	stopped atomic.Bool
	done    chan struct{}
}

func (d *Driver) start(q *Queue, engine func()) (id int64) {
	q.driver, q.done = d, make(chan struct{})
	id = d.lastQueue.Add(1)
	d.queues.Store(id, q)
	go func() {
		defer close(q.done)
		engine()
	}()
	return id
}

// StopQueue abandons a queue's work, and returns when the GPU no longer touches it.
func (d *Driver) StopQueue(id int64) bool {
	entry, found := d.queues.Load(id)
	if found {
		q := entry.(*Queue)
		q.stopped.Store(true)
		<-q.done
	}
	return found
}

func (q *Queue) halted() bool { return q.stopped.Load() || q.driver.faulted.Load() }

// poll waits as the hardware does, by reading memory. It reports false if the queue halts first.
func (q *Queue) poll(ready func() bool) bool {
	for pause := 10 * time.Microsecond; !q.halted(); pause = min(pause+pause/4, time.Millisecond) {
		if ready() {
			return true
		}
		interval := syscall.NsecToTimespec(int64(pause)) // time.Sleep would round it up to a millisecond
		_ = syscall.Nanosleep(&interval, nil)
	}
	return false
}

// access returns memory for an engine's own use. It faults and returns nil if there is none.
func (q *Queue) access(address, size uint64) []byte {
	data := q.driver.view(q.Node).At(address, size)
	if data == nil {
		q.driver.fault(q.Node, address)
	}
	return data
}

func atomic32(data []byte) *atomic.Uint32 { return (*atomic.Uint32)(unsafe.Pointer(&data[0])) }
func atomic64(data []byte) *atomic.Int64  { return (*atomic.Int64)(unsafe.Pointer(&data[0])) }
