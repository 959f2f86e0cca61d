package offload

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"ferry/internal/core/addr"
	"ferry/internal/core/event"
	"ferry/internal/core/mapping"
	"ferry/internal/core/request"
	"ferry/internal/device"
	"ferry/internal/device/image"
	"ferry/internal/host/spin"
)

// Phase is how far an operation has got.
type Phase uint8

// The phases of an operation.
const (
	idle      Phase = iota
	Preparing       // it waits for earlier work or for a mapping in transit, or it copies
	Launched        // its kernel is in the queue
	Returning       // its kernel is done
	phases
)

// progress is what an operation shows of itself to other threads. Only the operation's holder writes
// it, so the steady path shares no cache line and reads no clock.
type progress struct {
	state    atomic.Uint64 // the count of uses times phases, plus the Phase
	deferred bool
	order    uint64
}

// census lists every operation ever made, in use or not.
type census struct {
	operations atomic.Pointer[[]*operation]
	joining    spin.Mutex
	reading    sync.Mutex
	isRead     atomic.Bool
}

func (c *census) newOperation() *operation {
	op := &operation{}
	c.joining.Lock()
	defer c.joining.Unlock()
	all := append(c.all(), op)
	c.operations.Store(&all)
	return op
}

func (c *census) all() []*operation {
	if all := c.operations.Load(); all != nil {
		return *all
	}
	return nil
}

// reach publishes a phase. A reader may still be copying what the last phase showed, so it waits.
func (op *operation) reach(phase Phase) {
	state := op.progress.state.Load()
	if state -= state % uint64(phases); phase == Preparing {
		state += uint64(phases)
	}
	op.progress.state.Store(state + uint64(phase))
	var waiter spin.Waiter
	for op.device.runtime.census.isRead.Load() {
		waiter.Step()
	}
}

// ActivityID names one operation from its beginning to its end.
type ActivityID struct {
	place int
	use   uint64
}

// InFlight returns the operations that have begun and not ended. It disturbs none of them.
func (r *Runtime) InFlight() (ids []ActivityID) {
	for place, op := range r.census.all() {
		if state := op.progress.state.Load(); Phase(state%uint64(phases)) != idle {
			ids = append(ids, ActivityID{place, state / uint64(phases)})
		}
	}
	return ids
}

// Activity is a copy of an operation in flight.
type Activity struct {
	ID        ActivityID
	Phase     Phase
	Deferred  bool // its thread has gone on
	Device    *Device
	Construct event.Construct
	Kernel    string
	Image     *image.Image // the kernel's
	Thread    int
	Order     uint64 // among its thread's operations
	Caller    addr.Host
	Site      request.Site
	Items     []request.Item

	// These are known only while the phase is Launched.
	Teams, Threads uint32
	Mappings       []mapping.Surveyed
	Places         []int32 // each item's place in Mappings, or -1
}

// Activities copies the operations in flight, which stand still meanwhile.
func (r *Runtime) Activities() (all []Activity) {
	c := &r.census
	c.reading.Lock()
	defer c.reading.Unlock()
	c.isRead.Store(true)
	defer c.isRead.Store(false)
	for place, op := range c.all() {
		state := op.progress.state.Load()
		phase := Phase(state % uint64(phases))
		if phase == idle {
			continue
		}
		a := Activity{
			ID: ActivityID{place, state / uint64(phases)}, Phase: phase, Deferred: op.progress.deferred, Device: op.device,
			Construct: op.Construct, Kernel: op.Kernel, Thread: op.Thread, Order: op.progress.order, Caller: op.Caller,
			Site: op.Plan.Site, Items: slices.Clone(op.Plan.Items),
		}
		if op.kernel != nil {
			a.Image = op.kernel.module.image
		}
		if phase == Launched {
			a.Teams, a.Threads = op.launch.Teams[0], op.launch.Threads[0]
			a.Mappings, a.Places = op.device.Table.SurveyPlan(&op.Plan)
		}
		all = append(all, a)
	}
	return all
}

// Nudge completes the deferred work that the devices have finished and nobody has asked about.
func (r *Runtime) Nudge() {
	for _, d := range r.Devices() {
		d.nudge()
		d.ahead.nudge()
	}
}

// Scene is a device at one moment.
type Scene struct {
	Device      *Device
	Kernels     []Activity // the Launched ones
	Mappings    []mapping.Surveyed
	Allocations []Allocation
	LastWords   *request.LastWords // of a kernel that ended itself, or nil
}

// Scene copies what the device is running and what it holds.
func (d *Device) Scene() *Scene {
	kernels := slices.DeleteFunc(d.runtime.Activities(), func(a Activity) bool { return a.Device != d || a.Phase != Launched })
	return &Scene{Device: d, Kernels: kernels, Mappings: d.Table.Survey(), Allocations: d.Allocations()}
}

// sceneOfFault leaves out the kernels that cannot be the one that spoke.
func (d *Device) sceneOfFault() *Scene {
	scene := d.Scene()
	var speaker *image.Image
	if scene.LastWords, speaker = d.lastWords(); speaker != nil {
		scene.Kernels = slices.DeleteFunc(scene.Kernels, func(a Activity) bool { return a.Image != speaker })
	}
	return scene
}

// sceneOf returns the device as it was when a kernel's fault was first seen, or nil for other errors.
// A fault fails every queue, so the first thread to see it may be a bystander. Each thread that sees
// it comes here before it undoes anything.
func (d *Device) sceneOf(err error) *Scene {
	if d == nil || !errors.Is(err, device.ErrKernelFault) {
		return nil
	}
	return d.faultScene()
}

// Runtime returns the runtime that the device belongs to.
func (d *Device) Runtime() *Runtime { return d.runtime }

// Holds reports whether an address is in the device's own memory, in use or kept for reuse.
func (d *Device) Holds(address addr.Device) bool {
	if space, has := d.BackEnd.(device.AddressSpace); has && space.Covers(address) {
		return true
	}
	if d.pool.Holds(address) {
		return true
	}
	d.lock.Lock()
	defer d.lock.Unlock()
	for _, m := range d.modules {
		if !m.published {
			continue
		}
		for v := range m.variables {
			if uintptr(address-v.Device) < v.Size() {
				return true
			}
		}
	}
	return false
}
