package offload

import (
	"time"

	"ferry/internal/abi"
	"ferry/internal/device"
	"ferry/internal/memory"
	"ferry/internal/spin"
)

// nearSpace is a thread's pinned memory for the mappings of short kernels, and its habits.
type nearSpace struct {
	block  memory.Block
	habits [128]habit // by kernel number; kernels that collide start afresh
}

// trial is a launch whose time a habit wants.
type trial struct {
	habit          *habit
	began, longest time.Duration
}

// placeNear puts the new mappings of a kernel that is alone in the lane's pinned memory, if its
// habit says so. They end with the kernel, and nothing else can see them.
func (op *operation) placeNear(l *lane) (bool, error) {
	d, fresh := op.device, op.Plan.Fresh
	if d.nearPool == nil || len(fresh) == 0 {
		return false, nil
	}
	var size, mapped uintptr
	for _, m := range fresh {
		mapped += m.Size()
		if _, size = layAfter(size, m); size > nearBytes {
			return false, nil
		}
	}
	if l.near == nil {
		l.near = &nearSpace{}
	}
	h := &l.near.habits[op.kernel.number%uint64(len(l.near.habits))]
	if h.kernel != op.kernel.number {
		*h = habit{kernel: op.kernel.number}
	}
	timed, near := h.begin(op.workload())
	if near && l.near.block.Slab == nil {
		var err error
		if l.near.block, err = d.nearPool.Take(nearBytes, memory.MaxAlignment, 1); err != nil {
			return false, err
		}
	}
	if timed {
		op.trial = trial{h, spin.Now(), longestTry(mapped, op.kernel.resolved.Load().reducedBytes)}
	}
	if !near {
		return false, nil
	}
	base := l.near.block.Address
	size = 0
	for _, m := range fresh {
		var offset uintptr
		offset, size = layAfter(size, m)
		m.Device = base + abi.DeviceAddr(offset)
	}
	op.in.Near, op.out.Near = memory.Range{Begin: base, Size: size}, memory.Range{Begin: base, Size: size}
	return true, nil
}

// end tells the habit the launch's time, unless the queue spent some of it on later launches.
func (t *trial) end(launch *device.Launch) {
	if t.habit != nil && !launch.Invested {
		t.habit.learn(spin.Now()-t.began, t.longest)
	}
	t.habit = nil
}
