package offload

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"ferry/internal/core/addr"
	"ferry/internal/core/event"
	"ferry/internal/core/mapping"
	"ferry/internal/core/memory"
	"ferry/internal/core/request"
	"ferry/internal/device"
	"ferry/internal/host/spin"
)

// Allocation is memory that the program asked for by a routine.
type Allocation struct {
	Address addr.Device
	Size    uintptr
	Space   device.Space
	Caller  addr.Host
	Site    request.Site // only its dialect
	Routine string       // what the program called, unless it is OpenMP's routine for the space
	slab    *memory.Slab
}

// RoutineName returns the routine that made the allocation.
func (a *Allocation) RoutineName() string {
	routines := [...]string{
		device.Global: "omp_target_alloc", device.Pinned: "llvm_omp_target_alloc_host", device.Shared: "llvm_omp_target_alloc_shared",
	}
	return cmp.Or(a.Routine, routines[a.Space])
}

type allocations struct {
	lock spin.Mutex
	live map[addr.Device]Allocation
}

// Alloc returns size bytes of a space, or 0 if the device has no room.
func (t *Thread) Alloc(d *Device, space device.Space, size uintptr) (addr.Device, error) {
	return t.AllocFor("", d, space, size)
}

// AllocFor is Alloc for a routine that reports must call by another name.
func (t *Thread) AllocFor(routine string, d *Device, space device.Space, size uintptr) (addr.Device, error) {
	return t.allocate(routine, d, space, size, true)
}

// AllocPrivate is AllocFor for global memory whose address only kernels learn.
func (t *Thread) AllocPrivate(purpose string, d *Device, size uintptr) (addr.Device, error) {
	return t.allocate(purpose, d, device.Global, size, false)
}

func (t *Thread) allocate(routine string, d *Device, space device.Space, size uintptr, isExposed bool) (addr.Device, error) {
	if err := d.open(); err != nil || int64(size) <= 0 {
		return 0, t.blame(event.Routine, 0, d, err)
	}
	if err := t.runtime.lend(); err != nil {
		return 0, err
	}
	var block memory.Block
	var err error
	if space == device.Global {
		block, err = d.take(&mapping.Mapping{}, wantedBlock{size, mapping.AlignmentFor(size), 1, isExposed && d.pool.LookForOthers()}, false)
	} else {
		block.Address, err = d.BackEnd.Alloc(space, size)
	}
	if errors.Is(err, device.ErrOutOfMemory) {
		t.runtime.takeBack()
		return 0, nil
	}
	if err != nil {
		return 0, t.blame(event.Routine, 0, d, err)
	}
	if isExposed {
		d.expose(block.Slab)
	}
	a := Allocation{Address: block.Address, Size: size, Space: space, Caller: t.Caller, Site: t.Dialect, Routine: routine, slab: block.Slab}
	d.allocations.lock.Lock()
	if d.allocations.live == nil {
		d.allocations.live = map[addr.Device]Allocation{}
	}
	d.allocations.live[a.Address] = a
	d.allocations.lock.Unlock()
	t.announce(d, event.Mapped, a)
	return a.Address, nil
}

// Free ends an allocation of any space. Under an Order, global memory lasts until the earlier tasks end.
func (t *Thread) Free(d *Device, address addr.Device) error {
	d.allocations.lock.Lock()
	a, live := d.allocations.live[address]
	delete(d.allocations.live, address)
	d.allocations.lock.Unlock()
	if !live {
		return t.blame(event.Routine, 0, d, &BadFreeError{Address: address})
	}
	t.announce(d, event.Unmapped, a)
	t.runtime.takeBack()
	if a.Space != device.Global {
		return t.blame(event.Routine, 0, d, d.BackEnd.Free(a.Space, address))
	}
	block := memory.Block{Slab: a.slab, Address: address}
	if t.defers(d) {
		return t.routine(d, func(op *operation) { op.freed = block })
	}
	return t.blame(event.Routine, 0, d, cmp.Or(t.Order.Wait(), block.Release()))
}

// announce shows listeners an allocation as a mapping whose host range starts at 0.
func (t *Thread) announce(d *Device, kind event.Kind, a Allocation) {
	if event.Heard() {
		t.announceMapping(d, kind, mapping.Mapping{End: addr.Host(a.Size), Device: a.Address}, a.RoutineName())
	}
}

// announceMapping shows listeners a routine that only changes one mapping.
func (t *Thread) announceMapping(d *Device, kind event.Kind, m mapping.Mapping, routine string) {
	op := t.begin(d, event.Routine, 0)
	op.NoWait, op.Pace = false, event.Waited
	op.emit(event.Event{Kind: event.Begun})
	op.emit(event.Event{Kind: kind, Mapping: &m, Routine: routine})
	op.emit(event.Event{Kind: event.Ended})
	t.spare = op
}

// Allocations returns the device's live allocations, in no order.
func (d *Device) Allocations() []Allocation {
	d.allocations.lock.Lock()
	defer d.allocations.lock.Unlock()
	return slices.Collect(maps.Values(d.allocations.live))
}

// Owns reports whether an address is the start of one of the device's live allocations.
func (d *Device) Owns(address addr.Device) bool {
	d.allocations.lock.Lock()
	defer d.allocations.lock.Unlock()
	_, live := d.allocations.live[address]
	return live
}

// Reveal is Find for an address that the program will be given.
func (t *Thread) Reveal(d *Device, begin addr.Host, size uintptr) (addr.Device, error) {
	address, slab, err := t.find(d, begin, size)
	if address != 0 {
		d.expose(slab)
		err = t.runtime.lend()
	}
	return address, err
}

// Find returns the device address of a host range, or 0 if it is not present.
func (t *Thread) Find(d *Device, begin addr.Host, size uintptr) (addr.Device, error) {
	address, _, err := t.find(d, begin, size)
	return address, err
}

func (t *Thread) find(d *Device, begin addr.Host, size uintptr) (addr.Device, *memory.Slab, error) {
	if err := t.Prepare(d); err != nil {
		return 0, nil, t.blame(event.Routine, 0, d, err)
	}
	m, found := d.Table.Find(t.lookup(d), begin, size)
	if !found {
		return 0, nil, nil
	}
	if event.Heard() {
		revealed := m
		event.Emit(event.Event{Kind: event.Revealed, Device: d.Number, Mapping: &revealed})
	}
	return m.Translate(begin), m.Slab, nil
}

// Associate makes device memory that the program owns the copy of a host range.
func (t *Thread) Associate(d *Device, begin addr.Host, size uintptr, address addr.Device) error {
	if err := cmp.Or(t.Prepare(d), t.runtime.lend()); err != nil {
		return err
	}
	m := mapping.Mapping{Begin: begin, End: begin + addr.Host(size), Origin: begin, Device: address, Site: t.Dialect}
	if m.End <= m.Begin {
		return &mapping.SizeError{Wanted: request.Item{Begin: begin, Size: size}}
	}
	err := d.Table.Declare(new(mapping.Plan), m, mapping.Associated)
	if err == nil && event.Heard() {
		t.announceMapping(d, event.Associated, m, "")
	}
	return err
}

// Disassociate undoes Associate.
func (t *Thread) Disassociate(d *Device, begin addr.Host) error {
	m, _ := d.Table.Find(t.lookup(d), begin, 0)
	err := d.Table.Withdraw(new(mapping.Plan), begin, mapping.Associated)
	if err == nil {
		t.runtime.takeBack()
	}
	if err == nil && event.Heard() {
		t.announceMapping(d, event.Disassociated, m, "")
	}
	return err
}
