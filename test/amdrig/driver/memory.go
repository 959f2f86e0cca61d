package driver

import (
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"unsafe"
)

const (
	pageSize = 4096
	// Allocations start at multiples of this, and at least this much is unmapped on either side.
	spacing = 2 << 20
)

// A Region is an allocation, or a range of the program's own memory that it has pinned.
type Region struct {
	Address, Size uint64
	Node, Flags   uint32
	Pinned        bool

	data   []byte        // at Address, unless the host has no access
	mapped atomic.Uint32 // a bit for each node that may touch it
	pins   int
}

// Nodes returns a bit for each GPU that may touch the region.
func (r *Region) Nodes() uint32 { return r.mapped.Load() }

func (r *Region) holds(address, size uint64) bool {
	offset := address - r.Address
	return offset < r.Size && size <= r.Size-offset
}

type addressSpace struct {
	mu      sync.RWMutex
	regions []*Region
}

// newest returns the most recent region that matches, or nil. Pinned ranges may overlap.
func (s *addressSpace) newest(matches func(*Region) bool) *Region {
	for _, r := range slices.Backward(s.regions) {
		if matches(r) {
			return r
		}
	}
	return nil
}

func (s *addressSpace) startingAt(address uint64) *Region {
	return s.newest(func(r *Region) bool { return r.Address == address })
}

func (s *addressSpace) remove(r *Region) {
	r.mapped.Store(0)
	s.regions = slices.DeleteFunc(s.regions, func(other *Region) bool { return other == r })
}

func reserve(size uint64, protection int) ([]byte, error) {
	return syscall.Mmap(-1, 0, int(size), protection, syscall.MAP_PRIVATE|syscall.MAP_ANONYMOUS|syscall.MAP_NORESERVE)
}

// Allocate returns memory that no GPU may touch before Map. Without hostAccess the host faults on it.
func (d *Driver) Allocate(node uint32, size uint64, flags uint32, hostAccess bool) (unsafe.Pointer, error) {
	const readWrite = syscall.PROT_READ | syscall.PROT_WRITE
	window, err := reserve(size+3*spacing, syscall.PROT_NONE)
	if err != nil {
		return nil, err
	}
	window = window[spacing+(-uintptr(unsafe.Pointer(&window[0])))%spacing:][:size]
	start := unsafe.Pointer(&window[0])
	r := &Region{Address: uint64(uintptr(start)), Size: size, Node: node, Flags: flags, data: window}
	if hostAccess {
		err = syscall.Mprotect(window, readWrite)
	} else if r.data, err = reserve(size, readWrite); err == nil {
		for i := range min(size, spacing) {
			r.data[i] = 0xa5 // nothing may count on fresh device memory being zero
		}
	}
	if err != nil {
		return nil, err
	}
	d.memory.mu.Lock()
	defer d.memory.mu.Unlock()
	d.memory.regions = append(d.memory.regions, r)
	return start, nil
}

// Free releases an allocation's pages. Its addresses are never used again, so a stale one faults.
func (d *Driver) Free(address uint64) bool {
	d.memory.mu.Lock()
	defer d.memory.mu.Unlock()
	r := d.memory.startingAt(address)
	if r == nil || r.Pinned {
		return false
	}
	d.memory.remove(r)
	return syscall.Madvise(r.data, syscall.MADV_DONTNEED) == nil
}

// Pin lets the program's own memory be mapped.
func (d *Driver) Pin(data []byte, flags uint32) {
	address := uint64(uintptr(unsafe.Pointer(&data[0])))
	d.memory.mu.Lock()
	defer d.memory.mu.Unlock()
	r := &Region{Address: address, Size: uint64(len(data)), Flags: flags, Pinned: true, data: data, pins: 1}
	if old := d.memory.startingAt(address); old != nil && old.Size >= r.Size {
		old.pins++
		return
	}
	d.memory.regions = append(d.memory.regions, r)
}

// Unpin undoes one Pin.
func (d *Driver) Unpin(address uint64) {
	d.memory.mu.Lock()
	defer d.memory.mu.Unlock()
	if r := d.memory.startingAt(address); r != nil {
		if r.pins--; r.pins == 0 && r.Pinned {
			d.memory.remove(r)
		}
	}
}

// Find returns the region that holds address, or nil.
func (d *Driver) Find(address uint64) *Region {
	d.memory.mu.RLock()
	defer d.memory.mu.RUnlock()
	return d.memory.newest(func(r *Region) bool { return r.holds(address, 1) })
}

// Map sets which nodes may touch the region at address, a bit for each. A pinned range stays
// mapped until its last Unpin.
func (d *Driver) Map(address uint64, nodes uint32) bool {
	r := d.Find(address)
	if r != nil && (nodes != 0 || !r.Pinned) {
		r.mapped.Store(nodes)
	}
	return r != nil
}

// A view is one GPU's page table, for one goroutine.
type view struct {
	space *addressSpace
	node  uint32
	last  *Region
}

func (d *Driver) view(node uint32) *view { return &view{space: &d.memory, node: node} }

// At checks an access against the regions that are live and mapped to the GPU.
func (v *view) At(address, size uint64) []byte {
	allows := func(r *Region) bool { return r.holds(address, size) && r.Nodes()>>v.node&1 != 0 }
	if v.last == nil || !allows(v.last) {
		v.space.mu.RLock()
		v.last = v.space.newest(allows)
		v.space.mu.RUnlock()
	}
	if v.last == nil {
		return nil
	}
	return v.last.data[address-v.last.Address:][:size]
}
