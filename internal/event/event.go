// Package event is the one stream of what the runtime does. It costs one load when nobody listens.
package event

import (
	"slices"
	"sync"
	"sync/atomic"

	"ferry/internal/abi"
	"ferry/internal/device"
	"ferry/internal/mapping"
	"ferry/internal/memory"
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
	Caller    abi.HostAddr // where the program called from
	Plan      mapping.Plan // its site and items
}

// Event is one step. It holds only during the listener's call, which is made under no lock that
// another host thread needs.
type Event struct {
	Kind      Kind
	Device    int
	Info      *device.Info
	Operation *Operation
	Mapping   *mapping.Mapping
	Segments  []memory.Segment
	Launch    *device.Launch
	Queue     device.Queue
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
	for _, listener := range *listeners.Load() {
		listener(&e)
	}
}
