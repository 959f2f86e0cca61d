// Package device is what a back end provides. A back end only translates to its driver: pooling,
// staging, launch geometry and waiting are written once, above it.
//
// A back end is the code for one kind of device. A module is an image loaded on a device. A queue runs copies
// and kernels in order, and a marker is a point in a queue that others can wait for.
package device

import (
	"errors"
	"time"

	"ferry/internal/core/addr"
	"ferry/internal/device/image"
	"ferry/internal/host/settings"
)

// ErrOutOfMemory is what Alloc wraps when the device is full. The device stays usable.
var ErrOutOfMemory = errors.New("out of memory")

// ErrNoDriver is what a Kind's Find wraps when this machine has no driver or no device of the kind.
var ErrNoDriver = errors.New("no driver")

// Kind is one back end.
type Kind struct {
	Name   string // as in FERRY_DEVICE
	Target image.Target
	// Find lists the kind's devices. It creates no context on any of them.
	Find func() ([]Device, error)
	// OnRequest keeps the kind from being chosen unless FERRY_DEVICE names it.
	OnRequest bool
}

// Info describes a device. It is known before Open.
type Info struct {
	Kind, Name, Arch string
	UID              string // the same in every run; empty if the device has no identity of its own
	Memory           uintptr
	// Driver is how the file name of the driver starts, if other code in the process can share the device through it.
	Driver string

	// Staged says that a queue can copy only to and from Pinned memory at full speed.
	Staged bool
	// UsesPinned says that kernels get the same results from Pinned memory as from Global, atomic
	// operations included.
	UsesPinned bool
	// Immediate says that a queue's work is complete when the call that asked for it returns.
	Immediate bool
	// ReachesHost says that kernels can follow any host address.
	ReachesHost bool
	// Unpooled asks for one Alloc of the exact size for each mapping, and a Free when it ends.
	Unpooled bool

	// Gangs and GangThreads, if set, bound OpenACC's on a CPU device in place of its cores.
	Gangs, GangThreads int32

	// The shape of a GPU.
	Units, WarpSize, MaxThreads int
	ClockHertz                  uint64
	MaxGridThreads              uint32 // along one axis of a launch, or 0 if only teams are counted
	SharedBytes                 uint32 // the dynamic shared memory that a team can count on
}

// IsGPU reports whether the core chooses the device's grids. Any other device picks its own teams and threads.
func (i Info) IsGPU() bool { return i.Units > 0 }

// Config is what a device learns when the program first uses it.
type Config struct {
	Number, Devices       int     // its OpenMP number, and how many the program sees; a GPU gets neither
	StackBytes, HeapBytes uintptr // 0 keeps the driver's default
	Graphs                int     // how many repeated launches the driver may keep ready
	AwaitDebugger         bool    // a device that runs kernels in another process waits until a debugger has attached to that
}

// Space is a kind of memory.
type Space int

// The kinds of memory. The host and the device use one address for Pinned and Shared memory.
const (
	Global Space = iota // the device's own, aligned to 256 bytes unless Unpooled
	Pinned              // the host's, which the device can reach
	Shared              // migrates to whichever side touches it
)

// Device is one device. Its methods may be called from any thread at any time, and all but Info
// and Runs only after Open.
type Device interface {
	Info() Info
	// Runs reports whether Load takes an image as it is, which it never does bitcode.
	Runs(*image.Image) bool
	Open(Config) error
	// Load gives the device a copy of an image's code and globals. It must not run constructors
	// that need the device environment: Module.Start does.
	Load(*image.Image) (Module, error)
	Alloc(Space, uintptr) (addr.Device, error)
	Free(Space, addr.Device) error
	NewQueue() (Queue, error)
}

// Pinner is a Staged device that can pin the program's own memory.
type Pinner interface {
	Pin(addr.Host, uintptr) (addr.Device, error)
	Unpin(addr.Host) error
	// IsPinned reports whether a queue can copy the range without staging, whoever pinned it.
	IsPinned(addr.Host, uintptr) bool
	// Knows reports whether an address is in the driver's memory of any Space, whoever asked for it.
	Knows(addr.Host) bool
}

// PeerCopier is a device that can copy from some others without the host's help.
type PeerCopier interface {
	IsPeer(Device) bool
	// CopyFromPeer enqueues the copy in one of the device's own queues. The peer is open.
	CopyFromPeer(q Queue, to addr.Device, peer Device, from addr.Device, size uintptr) error
}

// Module is an image on a device.
type Module interface {
	Global(name string) (addr.Device, error)
	Kernel(name string) (Kernel, error)
	// Start and Stop enqueue the image's constructors and destructors.
	Start(Queue) error
	Stop(Queue) error
	// Unload frees the module. No queue has work that names it.
	Unload() error
}

// Kernel is a function that a queue can launch.
type Kernel interface {
	// MaxThreads is the largest team that the kernel's registers allow. GPUs only.
	MaxThreads() int
	// Resident is how many teams of that size the whole device runs at once. GPUs only.
	Resident(threads int) int
}

// Silent is a Kernel that can tell whether it prints. Any other may.
type Silent interface {
	IsSilent() bool
}

// Sized is a Kernel that knows where its last parameter ends.
type Sized interface {
	ParameterBytes() uintptr
}

// Launch is one run of a kernel.
type Launch struct {
	Kernel Kernel
	// Args is the kernel's parameters, a word each. The queue copies it before Launch returns.
	Args []uint64
	// Packed says that Args is a block of parameters of any size, with padding at its end.
	Packed bool
	// Teams and Threads are the grid on a GPU. Elsewhere they are the program's clauses, 0 for none.
	Teams, Threads [3]uint32
	Defaults       settings.Teams // for a device that makes its own teams, where there is no clause
	SharedBytes    uint32
	TripCount      uint64 // of the kernel's loop, or 0
	Thread         int    // the host thread that asked for it
	// Invested is set by a queue that has spent time in this launch to make later ones faster.
	Invested bool
}

// Queue runs work in order. One thread at a time uses it. Host memory that a copy names stays
// untouched until the copy is complete. A queue that has failed returns its error from then on.
type Queue interface {
	CopyIn(to addr.Device, from addr.Host, size uintptr) error
	CopyOut(to addr.Host, from addr.Device, size uintptr) error
	CopyWithin(to, from addr.Device, size uintptr) error
	Fill(to addr.Device, value byte, size uintptr) error
	Launch(*Launch) error
	// Poll reports whether all work so far is complete. It returns within milliseconds, and returns
	// an error only once none of that work can still run.
	Poll() (bool, error)
	// Mark returns a marker of all work so far; a timed one can tell when it was reached.
	Mark(timed bool) (Marker, error)
	// After makes later work wait for a marker of another queue of the same device.
	After(Marker) error
	// Native returns the driver's own objects, for interop.
	Native() Native
}

// Marker is a point in a queue. Any thread may use it.
type Marker interface {
	// Poll reports whether the queue has passed the marker. It returns within milliseconds.
	Poll() (bool, error)
	// Since returns the device's time between two timed markers that have been passed.
	Since(earlier Marker) (time.Duration, error)
	// Release ends the marker's life. Queues that wait for it still do.
	Release()
}

// Native is a queue as a foreign library sees it (OpenMP Additional Definitions, section 1).
type Native struct {
	RuntimeID, VendorID    int
	Runtime, Vendor        string
	Device, Context, Queue uintptr
}

// Preloader is a device whose Load would take the dynamic loader's lock. A thread that holds that
// lock cannot wait for another thread's Load, so every thread that needs an image calls Preload,
// which does that part once, and Load then does not need the lock.
type Preloader interface {
	Preload(*image.Image) error
}
