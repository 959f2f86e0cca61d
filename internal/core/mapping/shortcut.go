package mapping

import (
	"ferry/internal/core/addr"
	"ferry/internal/core/memory"
	"ferry/internal/core/request"
)

// A data construct that has one plain item and copies nothing needs no plan: one turn at the lock
// does all of it, so its entry is never in transit. Allocators and nested data regions make many
// such constructs. Whatever would wait, copy or fail is left to Enter and Exit.

// plainTypes are the flags that the shortcuts know the meaning of.
const plainTypes = request.To | request.From | request.Delete | request.Hold | request.Present

func isPlain(item *request.Item) bool {
	return item.Type&^plainTypes == 0 && int64(item.Size) > 0 && item.Begin < item.End()
}

// isSteady reports whether the entry holds the whole item, and no plan has it in transit.
func (e *entry) isSteady(item *request.Item) bool {
	return e.contains(item.Begin, item.End()) && !e.transit.isClosed()
}

// TryEnter does all of an enter data construct and returns true, or does nothing. A new mapping
// gets its memory from what the pool has at hand.
func (t *Table) TryEnter(item *request.Item, site request.Site, pool *memory.Pool) bool {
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
	case item.Type.Has(request.To|request.Present) || t.Rules.Unified:
		return false
	default:
		alignment, skew := placement(item.Begin, item.Base, item.Size)
		block := pool.TryTake(item.Size+skew, alignment)
		if block.Slab == nil {
			return false
		}
		e := t.newEntry(item.Begin, item.End(), Counted)
		e.Origin, e.Name, e.Site = item.Base, item.Name, site
		e.Slab, e.Device = block.Slab, block.Address+addr.Device(skew)
		u.entry = e
	}
	u.count(item.Type)
	u.recount(+1)
	return true
}

// TryExit does all of an exit data construct and returns true, or does nothing. The caller releases
// the block, which is empty unless the mapping has ended.
func (t *Table) TryExit(item *request.Item) (dead memory.Block, done bool) {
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
	if item.Type.Has(request.From) || e.pins > 0 {
		e.dynamic, e.held = dynamic, held
		return dead, false
	}
	dead = e.Block()
	t.unlist(e)
	t.recycle(e)
	return dead, true
}
