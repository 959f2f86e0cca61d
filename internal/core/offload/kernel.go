package offload

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"ferry/internal/core/addr"
	"ferry/internal/core/event"
	"ferry/internal/core/geometry"
	"ferry/internal/core/request"
	"ferry/internal/device"
	"ferry/internal/host/spin"
)

// kernel is a target region's code on one device.
type kernel struct {
	name      string
	number    uint64 // from 1, and never used again
	module    *module
	resolving sync.Mutex
	resolved  atomic.Pointer[resolvedKernel]
	contended atomic.Bool // another thread has waited for a mapping that this kernel created
}

// resolvedKernel is found at the first launch, since a driver loads a kernel when asked for it.
type resolvedKernel struct {
	handle     device.Kernel
	convention Convention
	traits     request.Traits
	prints     bool
	shape      geometry.Shape
}

func (k *kernel) resolve(asked *request.Launch) error {
	if k.resolved.Load() != nil {
		return nil
	}
	k.resolving.Lock()
	defer k.resolving.Unlock()
	if k.resolved.Load() != nil {
		return nil
	}
	defer spentStarting(event.Loading, k.module.device.Number, spin.Now())
	handle, err := k.module.backEnd.Kernel(k.name)
	if err != nil {
		return err
	}
	resolved, m, d := &resolvedKernel{handle: handle, convention: k.module.library.convention}, k.module, k.module.device
	if asked.Convention != 0 {
		resolved.convention = resolved.convention.Sibling(asked.Convention)
	}
	silent, knows := handle.(device.Silent)
	if resolved.prints = !knows || !silent.IsSilent(); d.Info.IsGPU() {
		resolved.traits = resolved.convention.Traits(m.image, k.name)
		resolved.shape = k.shapeOf(resolved)
	}
	k.resolved.Store(resolved)
	return nil
}

// prepareLaunch fills in all of the launch but the arguments that its items give.
func (op *operation) prepareLaunch(k *kernel, asked *request.Launch) {
	resolved, launch := k.resolved.Load(), &op.launch
	op.kernel, op.Kernel, op.Parameters = k, k.name, op.Parameters[:0]
	if event.Heard() {
		op.Asked = *asked
	}
	if op.Teams = asked.Teams[0]; asked.OneTeam {
		op.Teams = math.MaxUint32
	}
	launch.Kernel, launch.TripCount, launch.Thread, launch.Invested = resolved.handle, asked.TripCount, op.Thread, false
	launch.SharedBytes = max(asked.SharedBytes, uint32(op.device.runtime.settings.SharedBytes))
	if asked.SharedIsOptional && asked.SharedBytes > op.device.Info.SharedBytes {
		launch.SharedBytes = 0
	}
	arguments := resolved.packedArguments(asked)
	if launch.Packed = arguments != nil; launch.Packed {
		words := (len(arguments) + addr.PointerSize - 1) / addr.PointerSize
		launch.Args = slices.Grow(launch.Args[:0], words)[:words]
		copy(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(launch.Args))), len(arguments)), arguments)
	}
	if op.device.Info.IsGPU() {
		launch.Teams, launch.Threads = resolved.shape.Grid(asked)
	} else {
		launch.Teams, launch.Threads = geometry.HostGrid(asked)
		launch.Defaults = op.device.Teams()
	}
}

// packedArguments returns the block of a kernel language's launch, or nil for a target region.
func (k *resolvedKernel) packedArguments(asked *request.Launch) []byte {
	if asked.ArgumentsAt == 0 {
		return asked.Arguments
	}
	var bytes uintptr
	if sized, knows := k.handle.(device.Sized); knows {
		bytes = sized.ParameterBytes()
	}
	return k.convention.Arguments(asked.ArgumentsAt, bytes)
}

// provideWorkspace gives the operation's kernel a workspace, if it needs one and has none yet.
func (op *operation) provideWorkspace(q *queue) (err error) {
	if op.kernel == nil || op.workspace != nil {
		return nil
	}
	resolved := op.kernel.resolved.Load()
	traits, header := &resolved.traits, workspaceHeader{convention: resolved.convention}
	if traits.SharedInWorkspace {
		header.sharedBytes = op.launch.SharedBytes
	}
	if bytes := uintptr(traits.ReductionBytes) * uintptr(min(op.launch.Teams[0], traits.ReductionSlots)); bytes > 0 || header.sharedBytes > 0 {
		op.workspace, err = op.workspaceIn(q, max(bytes, 1), header)
	}
	return err
}

func (op *operation) launchOn(q *queue) error {
	if err := op.provideWorkspace(q); err != nil {
		return err
	}
	m, launch := op.kernel.module, &op.launch
	var workspace addr.Device
	if op.workspace != nil {
		workspace = op.workspace.block.Address
	}
	if !launch.Packed {
		launch.Args = op.kernel.resolved.Load().convention.Pack(launch.Args[:0], op.Parameters, workspace)
	}
	op.reach(Launched)
	op.announce(q, event.Event{Kind: event.Launching, Launch: launch})
	return op.enqueued(q, m.launch(q.Queue, launch))
}
