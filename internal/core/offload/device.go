package offload

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"ferry/internal/core/addr"
	"ferry/internal/core/event"
	"ferry/internal/core/mapping"
	"ferry/internal/core/memory"
	"ferry/internal/device"
	"ferry/internal/host/loader"
	"ferry/internal/host/settings"
	"ferry/internal/host/spin"
)

// By default a pool keeps this share of its device's memory for reuse, up to mostIdleBytes.
const (
	idleShare     = 16
	mostIdleBytes = 4 << 30
)

// Device is one numbered device, and all that the runtime keeps for it.
type Device struct {
	Number  int
	Info    device.Info
	BackEnd device.Device
	Table   mapping.Table

	runtime           *Runtime
	wake              func() error // opens the back end
	isInUse           atomic.Bool
	wasEarly          bool
	teams             atomic.Pointer[settings.Teams]
	open              func() error
	faultScene        func() *Scene
	pool              *memory.Pool
	zeroCopyPool      *memory.Pool // nil unless short kernels may use pinned memory in place
	mover             *memory.Mover
	spareQueues       spin.Stack[queue]
	interopQueues     spin.Stack[queue] // kept apart, since a queue that was lent waits more slowly
	workspaces        workspaces
	pinsLessThanPages atomic.Bool // so asking about each page can miss pinned memory

	generation  atomic.Uint64 // the runtime's, when the device last loaded every library
	kernelCount atomic.Uint64
	kernels     atomic.Pointer[map[addr.Host]*kernel]
	lock        sync.Mutex
	modules     map[*Library]*module
	retired     []*module // those of unloaded libraries, while other modules need their images
	variables   variables
	hasTwins    atomic.Bool
	unifying    sync.Once

	deferred    deferred
	ahead       ahead
	timings     timings
	otherUsers  *loader.Users // code in the process that can call the driver by itself
	allocations allocations
	hasExposed  atomic.Bool
	streams     sync.Map // handle to *Stream
}

func newDevice(r *Runtime, backEnd device.Device) *Device {
	d := &Device{Info: backEnd.Info(), BackEnd: backEnd, runtime: r, modules: map[*Library]*module{}}
	idleLimit := min(d.Info.Memory/idleShare, mostIdleBytes)
	if r.settings.PoolLimit != nil {
		idleLimit = *r.settings.PoolLimit
	}
	if d.pool = memory.NewPool(backEnd, device.Global, idleLimit); d.Info.Unpooled {
		d.pool = memory.NewExactPool(backEnd, device.Global)
	}
	if d.Info.UsesPinned && r.settings.ZeroCopy {
		d.zeroCopyPool = memory.NewPool(backEnd, device.Pinned, min(r.settings.PinnedLimit, mostLeft*2*zeroCopyBytes))
	}
	d.mover = memory.NewMover(backEnd, r.settings.PinnedLimit, runtime.NumCPU())
	d.Table.Rules = mapping.Rules{
		Unified: d.isUnified(), AlwaysAttach: r.settings.AlwaysAttach, Nudge: d.nudge,
	}
	d.ahead.contention.TrustFirstUser()
	d.otherUsers = loader.UsersOf(d.Info.Driver)
	if sharer, is := backEnd.(device.Sharer); is {
		d.pool.ShareWith(libraries{d.otherUsers, sharer})
	}
	d.deferred.workers = make(chan struct{}, bulkWorkers)
	d.workspaces.limit = min(idleLimit, mostIdleWorkspace)
	d.variables.byHost, d.variables.byName = map[addr.Host]*variable{}, map[string]*variable{}
	d.variables.vacant.L = &d.variables.lock
	d.kernels.Store(&map[addr.Host]*kernel{})
	d.wake, d.open, d.faultScene = sync.OnceValue(d.openBackEnd), sync.OnceValue(d.start), sync.OnceValue(d.sceneOfFault)
	return d
}

// number gives a chosen device its place among the others.
func (d *Device) number(number int, uid string) {
	if d.Number = number; d.Info.UID == "" {
		d.Info.UID = uid
	}
	teams := d.runtime.settings.TeamsOn(number)
	d.teams.Store(&teams)
}

func (d *Device) openBackEnd() error {
	s := &d.runtime.settings
	config := device.Config{StackBytes: s.StackBytes, HeapBytes: s.HeapBytes, Graphs: s.Graphs, AwaitDebugger: s.AwaitDebugger}
	if !d.Info.IsGPU() { // a GPU may start before the devices are numbered
		config.Number, config.Devices = d.Number, len(d.runtime.Devices())
	}
	return d.BackEnd.Open(config)
}

func (d *Device) start() error {
	r := d.runtime
	d.isInUse.Store(true)
	r.host.Opening()
	defer spentStarting(event.Opening, d.Number, spin.Now())
	err := d.wake()
	if isShared := d.pool.LookForOthers(); err == nil && d.wasEarly && isShared {
		err = d.openBackEnd() // one of them may have reset the device since
	}
	if err == nil && r.OnOpen != nil {
		r.OnOpen()
	}
	if err == nil && event.Heard() {
		event.Emit(event.Event{Kind: event.DeviceOpened, Device: d.Number, Info: &d.Info})
	}
	return err
}

// Prepare opens the device and loads every registered library on it, unless that is done.
func (t *Thread) Prepare(d *Device) error {
	if d.generation.Load() == t.runtime.generation.Load() {
		return nil
	}
	return t.loadLibraries(d)
}

func (t *Thread) loadLibraries(d *Device) error {
	if err := d.open(); err != nil {
		return err
	}
	generation, libraries := t.runtime.generation.Load(), t.runtime.Libraries()
	if t.runtime.NeedsUnifiedMemory() {
		d.unifying.Do(d.unify)
	}
	if err := d.compileBitcode(libraries); err != nil {
		return err
	}
	for _, l := range libraries {
		if err := d.load(t, l, libraries); err != nil {
			return err
		}
	}
	d.generation.Store(generation)
	return nil
}

// unify meets a requirement of unified shared memory, which a library may bring at any time, or says that it cannot.
func (d *Device) unify() {
	switch {
	case !d.Info.ReachesHost:
		d.runtime.host.Warn(d.runtime.lacksUnifiedMemory(d.Info, false))
	case !d.Table.Rules.Unified:
		var linkPointers []addr.Host
		d.lock.Lock()
		for l := range d.modules {
			for _, entry := range l.Entries {
				if entry.Target != 0 {
					linkPointers = append(linkPointers, entry.Address)
				}
			}
		}
		d.lock.Unlock()
		d.Table.Unify(linkPointers)
	}
}

// isUnified can be asked without the table's lock. It turns true before the table's rule does.
func (d *Device) isUnified() bool { return d.Info.ReachesHost && d.runtime.NeedsUnifiedMemory() }

func (r *Runtime) lacksUnifiedMemory(info device.Info, replaced bool) error {
	cause, libraries := &UnifiedMemoryError{Device: info, Library: ProgramPath, Replaced: replaced}, r.Libraries()
	if at := slices.IndexFunc(libraries, (*Library).needsUnifiedMemory); at >= 0 {
		cause.Library = libraries[at].Path
	}
	return cause
}
