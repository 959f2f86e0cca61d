package mapping

import (
	"ferry/internal/abi"
	"ferry/internal/core/memory"
)

// A data construct that has one plain item and copies nothing needs no plan: one turn at the lock
// does all of it, so its entry is never in transit. Allocators and nested data regions make many
// such constructs. Whatever would wait, copy or fail is left to Enter and Exit.

// plainTypes are the flags that the shortcuts know the meaning of.
const plainTypes = abi.To | abi.From | abi.Delete | abi.Hold | abi.Present

func isPlain(item *abi.Item) bool {
	return item.Type&^plainTypes == 0 && int64(item.Size) > 0 && item.Begin < item.End()
}

// isSteady reports whether the entry holds the whole item, and no plan has it in transit.
func (e *entry) isSteady(item *abi.Item) bool {
	return e.contains(item.Begin, item.End()) && !e.transit.isClosed()
}

// TryEnter does all of an enter data construct and returns true, or does nothing. A new mapping
// gets its memory from what the pool has at hand.
func (t *Table) TryEnter(item *abi.Item, site abi.Site, pool *memory.Pool) bool {
	if !isPlain(item) {
		return false
	}
	t.lock.Lock()
	defer t.lock.Unlock()
	u := use{entry: t.overlapping(item.Begin, item.End())}
	switch {
	case u.entry != nil:
		if !u.entry.isSteady(item) {
			return false
		}
	case item.Type.Has(abi.To|abi.Present) || t.Rules.Unified:
		return false
	default:
		alignment, skew := placement(item.Begin, item.Base, item.Size)
		block := pool.TryTake(item.Size+skew, alignment)
		if block.Slab == nil {
			return false
		}
		e := t.newEntry(item.Begin, item.End(), Counted)
		e.Origin, e.Name, e.Site = item.Base, item.Name, site
		e.Slab, e.Device = block.Slab, block.Address+abi.DeviceAddr(skew)
		u.entry = e
	}
	u.count(item.Type)
	u.recount(+1)
	return true
}

// TryExit does all of an exit data construct and returns true, or does nothing. The caller releases
// the block, which is empty unless the mapping has ended.
func (t *Table) TryExit(item *abi.Item) (dead memory.Block, done bool) {
	if !isPlain(item) {
		return dead, false
	}
	t.lock.Lock()
	defer t.lock.Unlock()
	e := t.overlapping(item.Begin, item.End())
	if e == nil || !e.isSteady(item) || e.borrowed > 0 {
		return dead, false
	}
	u, dynamic, held := use{entry: e}, e.dynamic, e.held
	u.countExit(item.Type)
	if u.lower(false); !u.is(dying) {
		return dead, true
	}
	if item.Type.Has(abi.From) || e.pins > 0 {
		e.dynamic, e.held = dynamic, held
		return dead, false
	}
	dead = e.Block()
	t.unlist(e)
	t.recycle(e)
	return dead, true
}
