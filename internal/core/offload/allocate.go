package offload

import (
	"cmp"
	"errors"

	"ferry/internal/core/addr"
	"ferry/internal/core/event"
	"ferry/internal/core/mapping"
	"ferry/internal/core/memory"
	"ferry/internal/device"
)

// packBytes bounds a block that one construct's small mappings share, so that they travel in one copy.
const packBytes = 128 << 10

// layAfter returns where a mapping starts and ends in a block that is used up to size.
func layAfter(size uintptr, m *mapping.Mapping) (offset, end uintptr) {
	alignment, skew := m.Placement()
	offset = (size+alignment-1)&^(alignment-1) + skew
	return offset, offset + m.Size()
}

// allocate gives memory to the operation's new mappings. After a failure some have no device address.
func (op *operation) allocate(q *queue) error {
	fresh := op.Plan.Fresh
	if len(fresh) == 0 {
		return nil
	}
	if placed, err := op.placeOnHost(q); placed || err != nil {
		return err
	}
	err := op.device.placeOnDevice(fresh, op.kernel == nil && op.device.pool.IsShared(), op.isTask())
	for i := 0; err != nil && i < len(fresh); i++ {
		if fresh[i].Slab == nil {
			fresh[i].Device = 0
		}
	}
	return err
}

// placeOnDevice puts each mapping alone in an allocation of the driver's, if the program may give its address to a library.
func (d *Device) placeOnDevice(fresh []*mapping.Mapping, isAlone, isTask bool) error {
	packs := len(fresh) > 1 && !isAlone && d.pool.CanPack()
	var open pack
	for i, m := range fresh {
		alignment, skew := m.Placement()
		if !packs || m.Size() > packBytes/2 {
			block, err := d.take(m, wantedBlock{m.Size() + skew, alignment, 1, isAlone}, isTask)
			if err != nil {
				return err
			}
			m.Slab, m.Device = block.Slab, block.Address+addr.Device(skew)
			continue
		}
		if open.size+alignment+skew+m.Size()+d.runtime.gap > packBytes {
			if err := d.seal(open, fresh[:i], isTask); err != nil {
				return err
			}
			open = pack{first: i}
		}
		offset, end := layAfter(open.size, m)
		m.Device = addr.Device(offset)
		open.size, open.alignment, open.owners = end+d.runtime.gap, max(open.alignment, alignment), open.owners+1
	}
	return d.seal(open, fresh, isTask)
}

// pack is a block being laid out. Its mappings are those from first on that have no Slab, and
// each one's Device is its offset.
type pack struct {
	first, owners   int
	size, alignment uintptr
}

func (d *Device) seal(p pack, fresh []*mapping.Mapping, isTask bool) error {
	if p.owners == 0 {
		return nil
	}
	block, err := d.take(fresh[len(fresh)-1], wantedBlock{size: p.size, alignment: p.alignment, owners: p.owners}, isTask)
	if err != nil {
		return err
	}
	for _, m := range fresh[p.first:] {
		if m.Slab == nil {
			m.Slab, m.Device = block.Slab, block.Address+m.Device
		}
	}
	return nil
}

type wantedBlock struct {
	size, alignment uintptr
	owners          int
	isAlone         bool
}

func (w wantedBlock) from(pool *memory.Pool) (memory.Block, error) {
	if w.isAlone {
		return pool.TakeAlone(w.size)
	}
	return pool.Take(w.size, w.alignment, w.owners)
}

// take asks the pool. If the device is full, it asks again without the idle workspaces and what was left
// running, and again each time a task has given its memory back: another may get that memory first. It waits
// for no more tasks than there were at the start.
func (d *Device) take(wanted *mapping.Mapping, w wantedBlock, isHolder bool) (memory.Block, error) {
	w.size += d.runtime.gap
	for turns := d.deferred.tasks.Load(); ; {
		ended := d.deferred.ended.Load()
		block, err := w.from(d.pool)
		if err == nil || !errors.Is(err, device.ErrOutOfMemory) {
			return block, err
		}
		wasAhead := d.ahead.pending.Load()
		if wasAhead {
			if err := d.catchUp(); err != nil {
				return block, err
			}
		}
		trimmed, trimErr := d.workspaces.trim()
		if trimErr != nil {
			return block, trimErr
		}
		if trimmed || wasAhead {
			continue
		}
		if turns--; turns < 0 || !d.awaitHolder(ended, isHolder) {
			return block, &OutOfMemoryError{Wanted: *wanted, Err: err}
		}
	}
}

// Trim gives the driver back the memory that the device keeps for reuse, so that the program's libraries can have it.
func (t *Thread) Trim(d *Device) error {
	if !d.isInUse.Load() {
		return nil
	}
	err := cmp.Or(d.open(), d.catchUp())
	if err == nil {
		d.nudge()
		_, err = d.workspaces.trim()
		err = errors.Join(err, d.pool.Trim())
	}
	return t.blame(event.Routine, 0, d, err)
}
