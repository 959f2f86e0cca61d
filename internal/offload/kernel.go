package offload

import (
	"slices"
	"sync/atomic"
	"unsafe"

	"ferry/internal/abi"
	"ferry/internal/device"
	"ferry/internal/event"
	"ferry/internal/memory"
)

// kernel is a target region's code on one device.
type kernel struct {
	name      string
	number    uint64 // from 1, and never used again
	module    *module
	resolved  atomic.Pointer[resolvedKernel]
	contended atomic.Bool // another thread has waited for a mapping that this kernel created
}

// resolvedKernel is found at the first launch, since a driver loads a kernel when asked for it.
type resolvedKernel struct {
	handle         device.Kernel
	shape          shape
	reducedBytes   uintptr // the variables of its reduction across teams
	reductionBytes uintptr // and the buffer for them
}

func (k *kernel) resolve() error {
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
		resolved.reductionBytes = resolved.reducedBytes * uintptr(max(environment.ReductionSlots, 0))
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

func (op *operation) launchOn(l *lane) error {
	if bytes := op.kernel.resolved.Load().reductionBytes; bytes > 0 {
		if err := op.device.reserveReduction(l, bytes); err != nil {
			return err
		}
		op.launch.Args[0] = uint64(l.reduction.Address)
	}
	op.reach(Launched)
	if event.Heard() {
		op.emit(event.Event{Kind: event.Launching, Launch: &op.launch, Queue: l.queue})
		return op.enqueued(l, op.kernel.module.launch(l.queue, &op.launch))
	}
	return op.kernel.module.launch(l.queue, &op.launch)
}

// reserveReduction gives the lane a launch environment with a buffer of that size. A lane runs one
// kernel at a time, and each leaves the environment ready for the next.
func (d *Device) reserveReduction(l *lane, bytes uintptr) error {
	if bytes <= l.reductionBytes {
		return nil
	}
	if err := device.Await(l.queue); err != nil {
		return err
	}
	old := l.reduction
	l.reduction, l.reductionBytes = memory.Block{}, 0
	err := old.Release()
	if err == nil {
		l.reduction, err = d.pool.Take(memory.MaxAlignment+bytes, memory.MaxAlignment, 1)
	}
	if err == nil {
		err = writeValue(d, l.queue, l.reduction.Address, []abi.LaunchEnvironment{{ReductionBuffer: l.reduction.Address + memory.MaxAlignment}})
	}
	if err == nil {
		l.reductionBytes = bytes
	}
	return err
}
