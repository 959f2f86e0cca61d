// Package event is the one stream of what the runtime does. It costs one load when nobody listens.
package event

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"ferry/internal/core/addr"
	"ferry/internal/core/mapping"
	"ferry/internal/core/memory"
	"ferry/internal/core/request"
	"ferry/internal/device"
	"ferry/internal/device/image"
)

// Kind is what happened.
type Kind int

// The kinds of event, and the fields that each sets beside Device.
const (
	DeviceOpened Kind = iota // Info
	Begun                    // Operation: its items are gathered
	Mapped                   // Operation, Mapping
	Sending                  // Operation, Segments, Queue
	Launching                // Operation, Launch, Queue
	Fetching                 // Operation, Segments, Queue
	Unmapped                 // Operation, Mapping
	Ended                    // Operation; on whichever thread completed it

	Planned       // Operation: but for ExitData, Plan.Mapping says where each item is
	Rewriting     // Operation, Moves, Queue: a routine's work within the device
	Enqueued      // Operation, Queue: the work of the last Sending, Launching, Rewriting or Fetching
	Settled       // Operation: what it enqueued is complete, and what it fetched is on the host
	Associated    // Operation, Mapping
	Disassociated // Operation, Mapping
	Revealed      // Mapping: the program has looked it up, and may know its device address
	Loaded        // Module
	Unloaded      // Module
	Awaited       // Operation: the device has done what it enqueued, and Settled follows
	Started       // Step, Took; Finding has no Device
	Joined        // Join: the program waits for lanes of the device, or has another lane wait
)

// StartStep is something that a program waits for once, outside its operations.
type StartStep int

// The steps of a start.
const (
	Finding StartStep = iota // the driver starts and lists its devices
	Opening
	Loading // an image, or a kernel of it
)

// Construct is a kind of operation.
type Construct int

// The kinds of operation.
const (
	Target Construct = iota
	EnterData
	ExitData
	Update
	Routine // omp_target_memcpy and its kin
)

func (c Construct) String() string {
	return [...]string{"target", "enter data", "exit data", "update", "device routine"}[c]
}

// Operation is one construct or routine. It is used again after Ended.
type Operation struct {
	Construct Construct
	Kernel    string       // the symbol, for Target
	Thread    int          // the host thread that began it, numbered from 0
	Caller    addr.Host    // where the program called from
	Plan      mapping.Plan // its site and items
	Teams     uint32       // for Target: the num_teams clause, 0 without one, and all ones without teams
	NoWait    bool         // it has a nowait clause
	Lane      Lane
	Pace      Pace
	Failed    bool // its mappings are being undone, with nothing copied back
	// Unnoticed says that its thread would not wait for it if it ran ahead and its work were short. It is set after Planned.
	Unnoticed bool

	// For Target: what the region asks, and from Launching on its kernel's parameters, which no convention has packed.
	Asked      request.Launch
	Parameters []uint64

	current Event
	locals  []any
}

// Pace is how an operation runs beside the thread that began it.
type Pace uint8

// The paces of an operation. A Queued one can move to the Background before it enqueues anything.
const (
	Waited     Pace = iota // the thread waits for it, on a queue that has no other work
	Queued                 // the thread enqueues it and goes on
	Background             // a thread of the runtime's does the rest
)

// Lane is a line of operations that the program has named, as it names OpenACC's queues. The zero value is none.
type Lane struct {
	Device, Number int
	IsNamed        bool
}

// Join is a wait for the work so far in some lanes, or in all of a device's.
type Join struct {
	Lanes []Lane
	All   bool
	Into  Lane // none if the thread itself waits
}

// Move is a copy to a device from itself or from a peer, or a fill if From is 0.
type Move struct {
	To, From addr.Device
	Size     uintptr
	Source   int // the number of the device that From is on
}

// Module is an image on a device.
type Module struct {
	Key   addr.Host // the address of its library's descriptor
	Image *image.Image
	Calls addr.Device // on a CPU device, the runtime's table in which its kernels look up functions, or 0
}

// Event is one step. It holds only during the listener's call, which may be made under a task queue's lock.
// So a listener must not wait for another thread's construct.
type Event struct {
	Kind      Kind
	Device    int
	Info      *device.Info
	Operation *Operation
	Mapping   *mapping.Mapping
	Segments  []memory.Segment
	Launch    *device.Launch
	Queue     device.Queue
	Moves     []Move
	Module    *Module
	Routine   string // that made an allocation, when it is Mapped or Unmapped
	Step      StartStep
	Took      time.Duration
	Join      *Join
}

var (
	listeners atomic.Pointer[[]func(*Event)]
	joining   sync.Mutex
)

// Listen adds a listener, which any thread may call from then on.
func Listen(listener func(*Event)) {
	joining.Lock()
	defer joining.Unlock()
	var all []func(*Event)
	if current := listeners.Load(); current != nil {
		all = slices.Clone(*current)
	}
	all = append(all, listener)
	listeners.Store(&all)
}

// Heard reports whether anybody listens. Call Emit only if so.
func Heard() bool { return listeners.Load() != nil }

// Emit hands an event to each listener.
func Emit(e Event) {
	var held *Event
	if e.Operation != nil {
		held = &e.Operation.current
	} else {
		held = new(Event)
	}
	*held = e
	for _, listener := range *listeners.Load() {
		listener(held)
	}
}
