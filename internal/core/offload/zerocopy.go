package offload

import (
	"time"

	"ferry/internal/core/addr"
	"ferry/internal/core/memory"
	"ferry/internal/device"
	"ferry/internal/host/spin"
)

// zeroCopySpace is a thread's pinned memory for the mappings of short kernels, and what it has learnt of them.
type zeroCopySpace struct {
	block   memory.Block
	payoffs [128]payoff // by kernel number; kernels that collide start afresh
}

// trial is a launch whose time a payoff wants.
type trial struct {
	payoff *payoff
	began  time.Duration
	needed evidence
}

// placeOnHost puts the new mappings of an exclusive kernel in the thread's pinned memory, if that pays.
// They end with the kernel, and nothing else can see them.
func (op *operation) placeOnHost(q *queue) (bool, error) {
	d, fresh := op.device, op.Plan.Fresh
	if d.zeroCopyPool == nil || !op.Plan.Exclusive {
		return false, nil
	}
	var size, mapped uintptr
	for _, m := range fresh {
		mapped += m.Size()
		if _, size = layAfter(size, m); size > zeroCopyBytes {
			return false, nil
		}
	}
	if q.zeroCopy == nil {
		q.zeroCopy = &zeroCopySpace{}
	}
	p := &q.zeroCopy.payoffs[op.kernel.number%uint64(len(q.zeroCopy.payoffs))]
	if p.kernel != op.kernel.number {
		*p = payoff{kernel: op.kernel.number}
	}
	timed, onHost := p.begin(op.workload())
	// Only a launch that waits for all before it can be timed, so few are once the thread runs ahead.
	if p.launches++; op.mayRunAhead && onHost && p.launches%timedOneIn != 0 {
		timed = false
	}
	if timed {
		if err := d.catchUp(); err != nil {
			return false, err
		}
	}
	if onHost && q.zeroCopy.block.Slab == nil {
		var err error
		if q.zeroCopy.block, err = d.zeroCopyPool.Take(zeroCopyBytes, memory.MaxAlignment, 1); err != nil {
			return false, err
		}
	}
	if timed {
		op.trial = trial{p, spin.Now(), evidenceFor(mapped, uintptr(op.kernel.resolved.Load().traits.ReductionBytes))}
	}
	if !onHost {
		return false, nil
	}
	base := q.zeroCopy.block.Address
	if op.mayRunAhead { // the next launch may come before this one ends
		op.freed, q.zeroCopy.block = q.zeroCopy.block, memory.Block{}
	}
	size = 0
	for _, m := range fresh {
		var offset uintptr
		offset, size = layAfter(size, m)
		m.Device = base + addr.Device(offset)
	}
	op.in.Pinned, op.out.Pinned = memory.Range{Begin: base, Size: size}, memory.Range{Begin: base, Size: size}
	return true, nil
}

// end tells the payoff the launch's time, unless the queue spent some of it on later launches.
func (t *trial) end(launch *device.Launch) {
	if t.payoff != nil && !launch.Invested {
		t.payoff.learn(spin.Now()-t.began, t.needed)
	}
	t.payoff = nil
}
