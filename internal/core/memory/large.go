package memory

import (
	"slices"

	"ferry/internal/host/spin"
)

// largeGrain rounds large requests, so that sizes which differ a little share blocks.
const largeGrain = 64 << 10

// largeCache holds the idle blocks that are too large for a slot, oldest first.
type largeCache struct {
	lock  spin.Mutex
	slabs []*Slab
}

func (p *Pool) takeLarge(size uintptr) (Block, error) {
	size = max(size, roundUp(size, largeGrain)) // rounding can wrap around
	if slab := p.large.takeFit(size); slab != nil {
		p.idle.Add(-int64(slab.size))
		return Block{slab, slab.base}, nil
	}
	return p.takeWhole(size)
}

// takeFit removes the newest block that would waste at most an eighth of size.
func (c *largeCache) takeFit(size uintptr) *Slab {
	c.lock.Lock()
	defer c.lock.Unlock()
	for i, slab := range slices.Backward(c.slabs) {
		if slab.size >= size && slab.size-size <= size/8 {
			c.slabs = slices.Delete(c.slabs, i, i+1)
			return slab
		}
	}
	return nil
}

func (p *Pool) keepLarge(slab *Slab) error {
	if int64(slab.size) > p.idleLimit {
		return slab.destroy()
	}
	p.large.lock.Lock()
	p.large.slabs = append(p.large.slabs, slab)
	p.idle.Add(int64(slab.size))
	p.large.lock.Unlock()
	return destroy(p.large.evict(p, p.idleLimit))
}

// evict removes the oldest blocks until the pool's idle bytes are within limit.
func (c *largeCache) evict(p *Pool, limit int64) []*Slab {
	c.lock.Lock()
	defer c.lock.Unlock()
	count := 0
	for count < len(c.slabs) && p.idle.Load() > limit {
		p.idle.Add(-int64(c.slabs[count].size))
		count++
	}
	evicted := slices.Clone(c.slabs[:count])
	c.slabs = slices.Delete(c.slabs, 0, count)
	return evicted
}
