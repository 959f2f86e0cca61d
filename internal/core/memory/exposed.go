package memory

import (
	"errors"
	"sync/atomic"

	"ferry/internal/host/spin"
)

// A block is exposed once the program knows its address. One of the program's libraries may still be working on it
// when it is released. The driver's own free would wait for that. The pool retires such a block instead, and waits
// once for many.
const (
	mostRetiredBytes  = 64 << 20
	mostRetiredBlocks = 1024
)

// Others is the code in the process that uses a pool's device without the runtime.
type Others interface {
	Exist() bool
	// Synchronize waits for all their work so far.
	Synchronize() error
}

type sharing struct {
	others   Others // nil if there can be none
	isShared atomic.Bool
	alone    [classCount]sizeClass // slabs of one slot

	lock         spin.Mutex
	retired      []Block
	retiredBytes int64
}

// ShareWith tells a new pool who else may use its device.
func (p *Pool) ShareWith(others Others) { p.others = others }

// LookForOthers reports whether there are any. Once there are, the pool is shared for good.
func (p *Pool) LookForOthers() bool {
	if !p.isShared.Load() && p.others != nil && p.others.Exist() {
		p.isShared.Store(true)
	}
	return p.isShared.Load()
}

// IsShared reports whether LookForOthers has found any.
func (p *Pool) IsShared() bool { return p.isShared.Load() }

// Expose notes that the program knows an address in the slab. A nil slab is no pool's.
func (s *Slab) Expose() {
	if s != nil && !s.exposed.Load() {
		s.exposed.Store(true)
	}
}

// TakeAlone is Take for a block that starts one of the source's allocations, as a handle for another process needs.
func (p *Pool) TakeAlone(size uintptr) (Block, error) {
	if p.exact || size > largestSlot {
		return p.Take(size, MaxAlignment, 1)
	}
	class, slot := classOf(roundUp(max(size, 1), MaxAlignment))
	return p.takeSlot(&p.alone[class], slot, slot)
}

func (p *Pool) retire(b Block) error {
	bytes := b.Slab.size
	if b.Slab.class != nil {
		bytes = b.Slab.slot
	}
	p.lock.Lock()
	p.retired, p.retiredBytes = append(p.retired, b), p.retiredBytes+int64(bytes)
	isFull := p.retiredBytes > min(p.idleLimit, mostRetiredBytes) || len(p.retired) >= mostRetiredBlocks
	p.lock.Unlock()
	if !isFull {
		return nil
	}
	return p.reclaim()
}

// reclaim makes the retired blocks free for use.
func (p *Pool) reclaim() error {
	p.lock.Lock()
	retired := p.retired
	p.retired, p.retiredBytes = nil, 0
	p.lock.Unlock()
	if len(retired) == 0 {
		return nil
	}
	err := p.others.Synchronize()
	for _, b := range retired {
		err = errors.Join(err, b.recycle())
	}
	return err
}
