package offload

import (
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"ferry/internal/abi"
	"ferry/internal/core/event"
	"ferry/internal/device"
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
	handle         device.Kernel
	shape          shape
	reducedBytes   uintptr // the variables of its reduction across teams
	reductionSlots uintptr
}

func (k *kernel) resolve() error {
	if k.resolved.Load() != nil {
		return nil
	}
	k.resolving.Lock()
	defer k.resolving.Unlock()
	if k.resolved.Load() != nil {
		return nil
	}
	handle, err := k.module.backEnd.Kernel(k.name)
	if err != nil {
		return err
	}
	resolved, d := &resolvedKernel{handle: handle}, k.module.device
	if d.Info.Units > 0 {
		environment := k.module.image.Environment(k.name)
		resolved.shape = newShape(environment, handle, &d.Info, &d.runtime.settings)
		resolved.reducedBytes = uintptr(max(environment.ReductionBytes, 0))
		resolved.reductionSlots = uintptr(max(environment.ReductionSlots, 0))
	}
	k.resolved.Store(resolved)
	return nil
}

// prepareLaunch fills in all of the launch but the addresses of its items.
func (op *operation) prepareLaunch(args *abi.KernelArgs) {
	resolved, launch := op.kernel.resolved.Load(), &op.launch
	launch.Kernel, launch.Args, launch.Invested = resolved.handle, append(launch.Args[:0], 0), false
	launch.TripCount, launch.Thread, op.Teams = args.TripCount, op.Thread, args.Teams[0]
	launch.SharedBytes = max(args.SharedBytes, uint32(op.device.runtime.settings.SharedBytes))
	if args.Flags&abi.PackedParameters != 0 {
		parameters := abi.At[abi.Parameters](args.Begins)
		words := int(parameters.Size+abi.PointerSize-1) / abi.PointerSize
		launch.Args = slices.Grow(launch.Args[:0], words)[:words]
		copy(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(launch.Args))), parameters.Size), parameters.Data.Bytes(parameters.Size))
	}
	if op.device.Info.Units > 0 {
		launch.Teams, launch.Threads = resolved.shape.grid(args)
	} else {
		launch.Teams, launch.Threads = hostGrid(args)
	}
}

func (op *operation) launchOn(q *queue) error {
	if bytes := op.kernel.resolved.Load().workspaceBytes(op.launch.Teams); bytes > 0 {
		if err := op.workspaceFor(q, bytes); err != nil {
			return err
		}
		op.launch.Args[0] = uint64(op.workspace.block.Address)
	}
	op.reach(Launched)
	op.announce(q, event.Event{Kind: event.Launching, Launch: &op.launch})
	return op.enqueued(q, op.kernel.module.launch(q.Queue, &op.launch))
}

// workspaceBytes returns the room that a grid needs for the kernel's reduction. More teams than the
// kernel has slots for take turns at them.
func (k *resolvedKernel) workspaceBytes(teams [3]uint32) uintptr {
	return k.reducedBytes * min(uintptr(teams[0]), k.reductionSlots)
}
