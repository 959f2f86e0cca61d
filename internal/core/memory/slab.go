package memory

import (
	"errors"
	"sync/atomic"

	"ferry/internal/core/addr"
	"ferry/internal/host/spin"
)

const (
	slotsWanted  = 32
	smallestSlab = 256 << 10
	largestSlab  = 2 << 20

	sharedSlot = 1 << 30 // in Slab.owners, beside the count
)

// Slab is one allocation from a pool's source: one large block, or many slots of one size.
type Slab struct {
	pool    *Pool
	base    addr.Device
	size    uintptr
	exposed atomic.Bool

	class    *sizeClass
	slot     uintptr
	owners   []atomic.Int32 // 0 for a slot with one owner
	shared   atomic.Bool    // some slot has had several, so owners is worth a look
	free     []uint16       // guarded by class.lock, as is position
	position int            // in class.open
}

// sizeClass holds the slabs of one slot size that have a free slot.
type sizeClass struct {
	lock spin.Mutex
	open []*Slab
	_    [32]byte // a cache line for each class
}

// Base returns the slab's first address. Any range inside one slab can be read.
func (s *Slab) Base() addr.Device { return s.base }

func (p *Pool) takeSlot(class *sizeClass, slot, slabBytes uintptr) (Block, error) {
	if block := class.tryTake(); block.Slab != nil {
		return block, nil
	}
	slab, err := p.newSlab(slabBytes)
	if err != nil {
		return Block{}, err
	}
	slab.divide(class, slot)
	p.idle.Add(int64(slab.size))
	class.lock.Lock()
	defer class.lock.Unlock()
	class.add(slab)
	return class.take(), nil
}

func (c *sizeClass) tryTake() (block Block) {
	c.lock.Lock()
	if len(c.open) > 0 {
		block = c.take()
	}
	c.lock.Unlock()
	return block
}

// take needs the lock, and an open slab.
func (c *sizeClass) take() Block {
	slab := c.open[len(c.open)-1]
	if slab.isIdle() {
		slab.pool.idle.Add(-int64(slab.size))
	}
	last := len(slab.free) - 1
	index := slab.free[last]
	slab.free = slab.free[:last]
	if last == 0 {
		c.remove(slab)
	}
	return Block{slab, slab.base + addr.Device(uintptr(index)*slab.slot)}
}

func (s *Slab) divide(class *sizeClass, slot uintptr) {
	count := int(s.size / slot)
	s.class, s.slot, s.owners, s.free = class, slot, make([]atomic.Int32, count), make([]uint16, count)
	for i := range s.free {
		s.free[i] = uint16(count - 1 - i)
	}
}

func (s *Slab) isIdle() bool { return len(s.free) == len(s.owners) }

func (s *Slab) index(address addr.Device) uint32 { return uint32(address-s.base) / uint32(s.slot) }

func (s *Slab) share(address addr.Device, owners int) {
	if !s.shared.Load() {
		s.shared.Store(true)
	}
	s.owners[s.index(address)].Store(sharedSlot | int32(owners))
	s.pool.packed.Add(int64(s.slot))
}

func (s *Slab) releaseSlot(address addr.Device) error {
	index, pool := s.index(address), s.pool
	if owners := &s.owners[index]; s.shared.Load() && owners.Load() != 0 {
		if owners.Add(-1) != sharedSlot {
			return nil
		}
		owners.Store(0)
		pool.packed.Add(-int64(s.slot))
	}
	s.class.lock.Lock()
	if len(s.free) == 0 {
		s.class.add(s)
	}
	s.free = append(s.free, uint16(index))
	surplus := s.isIdle() && pool.idle.Add(int64(s.size)) > pool.idleLimit
	if surplus {
		s.class.remove(s)
		pool.idle.Add(-int64(s.size))
	}
	s.class.lock.Unlock()
	if surplus {
		return s.destroy()
	}
	return nil
}

func (s *Slab) destroy() error {
	s.pool.held.Add(-int64(s.size))
	s.pool.slabs.Delete(s)
	return s.pool.source.Free(s.pool.space, s.base)
}

func destroy(slabs []*Slab) error {
	var failures error
	for _, slab := range slabs {
		failures = errors.Join(failures, slab.destroy())
	}
	return failures
}

func (c *sizeClass) add(slab *Slab) {
	slab.position = len(c.open)
	c.open = append(c.open, slab)
}

func (c *sizeClass) remove(slab *Slab) {
	last := c.open[len(c.open)-1]
	c.open[slab.position], last.position = last, slab.position
	c.open = c.open[:len(c.open)-1]
}

// removeIdle moves the class's idle slabs to the end of removed.
func (c *sizeClass) removeIdle(removed []*Slab) []*Slab {
	c.lock.Lock()
	defer c.lock.Unlock()
	for i := len(c.open) - 1; i >= 0; i-- {
		if slab := c.open[i]; slab.isIdle() {
			c.remove(slab)
			slab.pool.idle.Add(-int64(slab.size))
			removed = append(removed, slab)
		}
	}
	return removed
}
