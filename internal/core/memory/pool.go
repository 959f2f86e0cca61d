// Package memory pools device and pinned memory, and moves data through it, for every back end.
//
// A pool's locks are leaves: none is held across a driver call or while taking another.
package memory

import (
	"errors"
	"math/bits"
	"sync"
	"sync/atomic"

	"ferry/internal/core/addr"
	"ferry/internal/device"
)

const (
	// MaxAlignment is the most that a block can be aligned to.
	MaxAlignment = 256

	smallestSlot = 16
	largestSlot  = 512 << 10
	classCount   = 56

	// packBudget bounds the blocks that several mappings share, and so the dead memory that their
	// last mappings can hold.
	packBudget = 256 << 20
)

// Source is where a pool gets its memory.
type Source interface {
	Alloc(device.Space, uintptr) (addr.Device, error)
	Free(device.Space, addr.Device) error
}

// Pool hands out blocks of one space of one device, and keeps freed memory up to a limit.
type Pool struct {
	source    Source
	space     device.Space
	idleLimit int64
	exact     bool

	classes [classCount]sizeClass
	large   largeCache
	idle    atomic.Int64 // bytes in slabs that have no live block
	packed  atomic.Int64 // bytes in blocks that have had several owners
	held    atomic.Int64 // bytes taken from the source
	slabs   sync.Map     // each *Slab taken from the source
	sharing
}

// Block is memory from a pool. Any address inside it stands for it.
type Block struct {
	Slab    *Slab
	Address addr.Device
}

// NewPool returns a pool that keeps at most idleLimit unused bytes.
func NewPool(source Source, space device.Space, idleLimit uintptr) *Pool {
	return &Pool{source: source, space: space, idleLimit: int64(idleLimit)}
}

// NewExactPool returns a pool that passes each request to its source as it is.
func NewExactPool(source Source, space device.Space) *Pool {
	return &Pool{source: source, space: space, exact: true}
}

// Held returns the bytes that the pool has from its source, idle ones included.
func (p *Pool) Held() uintptr { return uintptr(p.held.Load()) }

// Holds reports whether an address is in memory that the pool has from its source.
func (p *Pool) Holds(address addr.Device) bool {
	for key := range p.slabs.Range {
		if slab := key.(*Slab); uintptr(address-slab.base) < slab.size {
			return true
		}
	}
	return false
}

// CanPack reports whether a block may be given several owners.
func (p *Pool) CanPack() bool { return !p.exact && p.packed.Load() < packBudget }

// Take returns a block that lives until each of its owners has released it. The alignment is a
// power of two up to MaxAlignment. Only a block of at most 512 KiB can have several owners.
func (p *Pool) Take(size, alignment uintptr, owners int) (Block, error) {
	if p.exact {
		return p.takeWhole(size)
	}
	if size > largestSlot {
		return p.takeLarge(size)
	}
	class, slot := classOf(roundUp(max(size, 1), alignment))
	block, err := p.takeSlot(&p.classes[class], slot, min(max(slot*slotsWanted, smallestSlab), largestSlab))
	if err == nil && owners > 1 {
		block.Slab.share(block.Address, owners)
	}
	return block, err
}

// TryTake is Take for one owner, or in a shared pool TakeAlone, without the source. The block has no Slab if no
// slot is at hand.
func (p *Pool) TryTake(size, alignment uintptr) Block {
	if size > largestSlot {
		return Block{}
	}
	classes := &p.classes
	if p.IsShared() {
		classes, alignment = &p.alone, MaxAlignment
	}
	class, _ := classOf(roundUp(max(size, 1), alignment))
	return classes[class].tryTake()
}

// Start returns the block's first address.
func (b Block) Start() addr.Device {
	if b.Slab.class == nil {
		return b.Slab.base
	}
	return b.Slab.base + addr.Device(uintptr(b.Slab.index(b.Address))*b.Slab.slot)
}

// Release gives up one owner's share of the block.
func (b Block) Release() error {
	switch slab := b.Slab; {
	case slab == nil:
		return nil
	case slab.pool.exact:
		return slab.destroy()
	case slab.exposed.Load() && slab.pool.LookForOthers():
		return slab.pool.retire(b)
	}
	return b.recycle()
}

func (b Block) recycle() error {
	slab := b.Slab
	if len(slab.owners) <= 1 && slab.exposed.Load() { // the block is the whole slab
		slab.exposed.Store(false)
	}
	if slab.class != nil {
		return slab.releaseSlot(b.Address)
	}
	return slab.pool.keepLarge(slab)
}

// Discard is Release for a block that the pool should not keep, if it is large enough to be freed by itself.
func (b Block) Discard() error {
	if b.Slab.class != nil {
		return b.Release()
	}
	return b.Slab.destroy()
}

// Trim returns all idle memory to the source.
func (p *Pool) Trim() error {
	err := p.reclaim()
	idle := p.large.evict(p, -1)
	for i := range p.classes {
		idle = p.alone[i].removeIdle(p.classes[i].removeIdle(idle))
	}
	return errors.Join(err, destroy(idle))
}

// newSlab asks the source, and asks again with the pool emptied if the source is full.
func (p *Pool) newSlab(size uintptr) (*Slab, error) {
	base, err := p.source.Alloc(p.space, size)
	if errors.Is(err, device.ErrOutOfMemory) && (p.idle.Load() > 0 || p.IsShared()) {
		if err = p.Trim(); err == nil {
			base, err = p.source.Alloc(p.space, size)
		}
	}
	if err != nil {
		return nil, err
	}
	p.held.Add(int64(size))
	slab := &Slab{pool: p, base: base, size: size}
	p.slabs.Store(slab, nil)
	return slab, nil
}

func (p *Pool) takeWhole(size uintptr) (Block, error) {
	slab, err := p.newSlab(size)
	if err != nil {
		return Block{}, err
	}
	return Block{slab, slab.base}, nil
}

// classOf returns the size class for size: multiples of 16 up to 64, then four for each doubling.
// A size that is a multiple of a power of two gets a class that is one too, which aligns its slots.
func classOf(size uintptr) (class int, slot uintptr) {
	if size <= 4*smallestSlot {
		slot = roundUp(size, smallestSlot)
		return int(slot/smallestSlot) - 1, slot
	}
	shift := bits.Len(uint(size-1)) - 3
	slot = roundUp(size, 1<<shift)
	return 4*(shift-4) + int(slot>>shift) - 1, slot
}

func roundUp(size, powerOfTwo uintptr) uintptr { return (size + powerOfTwo - 1) &^ (powerOfTwo - 1) }
