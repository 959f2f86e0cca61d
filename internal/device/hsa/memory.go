package hsa

import (
	"cmp"
	"fmt"
	"unsafe"

	"ferry/internal/core/addr"
	"ferry/internal/device"
)

// pools are an agent's memory: the first pool of each kind, or zero.
type pools struct {
	coarse, fine, arguments uintptr
	coarseBytes             uintptr
	groupBytes              uint64
}

func poolsOf(agent uintptr) (pools, error) {
	var found pools
	list, err := iteratePools.collect(agent)
	for _, pool := range list {
		q := query{get: poolGetInfo, object: pool}
		segment, size := q.number(poolSegment), attribute[uintptr](&q, poolSize)
		if segment == segmentGroup {
			found.groupBytes = uint64(size)
		}
		if segment == segmentGlobal && attribute[bool](&q, poolAllocates) {
			switch flags := q.number(poolFlags); {
			case flags&poolForArguments != 0:
				found.arguments = cmp.Or(found.arguments, pool)
			case flags&poolFineGrained != 0:
				found.fine = cmp.Or(found.fine, pool)
			case flags&poolCoarseGrained != 0 && found.coarse == 0:
				found.coarse, found.coarseBytes = pool, size
			}
		}
		err = cmp.Or(err, q.err)
	}
	return found, err
}

// Alloc serves Shared memory from the host, where both sides can reach it without migration.
func (g *gpu) Alloc(space device.Space, size uintptr) (addr.Device, error) {
	if space == device.Global {
		return allocate(g.pool, size)
	}
	address, err := g.allocateOnHost(g.pinnedPool, size)
	return addr.Device(address), err
}

func (g *gpu) Free(_ device.Space, address addr.Device) error {
	return poolFree.call(uintptr(address))
}

func allocate(pool, size uintptr) (addr.Device, error) {
	var address addr.Device
	err := poolAllocate.call(pool, max(size, 1), 0, uintptr(unsafe.Pointer(&address)))
	if isOutOfMemory(err) {
		return 0, fmt.Errorf("%w (%w)", device.ErrOutOfMemory, err)
	}
	return address, err
}

// allocateOnHost returns memory that every GPU can reach.
func (s *system) allocateOnHost(pool, size uintptr) (addr.Host, error) {
	address, err := allocate(pool, size)
	if err != nil {
		return 0, err
	}
	if err := allowAccess.call(uintptr(len(s.agents)), uintptr(unsafe.Pointer(&s.agents[0])), 0, uintptr(address)); err != nil {
		_ = poolFree.call(uintptr(address))
		if isOutOfMemory(err) { // this step is the one that pins it
			err = fmt.Errorf("%w (%w)", device.ErrOutOfMemory, err)
		}
		return 0, err
	}
	return addr.Host(address), nil
}

func (g *gpu) Pin(address addr.Host, size uintptr) (addr.Device, error) {
	var onDevice addr.Device
	err := memoryLock.call(uintptr(address), size, 0, 0, uintptr(unsafe.Pointer(&onDevice))) // for every GPU
	return onDevice, err
}

func (g *gpu) Unpin(address addr.Host) error { return memoryUnlock.call(uintptr(address)) }

func (g *gpu) IsPinned(address addr.Host, size uintptr) bool {
	_, pinned := new(pointerRecord).translate(address, size)
	return pinned
}

// Knows takes a refusal for a yes, which is the safe answer.
func (g *gpu) Knows(address addr.Host) bool {
	r := new(pointerRecord)
	return r.describe(address) != nil || r.kind != pointerUnknown
}

func (r *pointerRecord) describe(address addr.Host) error {
	*r = pointerRecord{recordSize: uint32(unsafe.Sizeof(*r))}
	return pointerInfo.callInPlace(uintptr(address), uintptr(addr.Of(r)), 0, 0, 0)
}

// translate returns the address at which GPUs see pinned memory, which need not be the host's.
func (r *pointerRecord) translate(address addr.Host, size uintptr) (uintptr, bool) {
	err := r.describe(address)
	offset := uintptr(address) - r.onHost
	known := err == nil && (r.kind == pointerAllocated || r.kind == pointerLocked)
	return r.onDevice + offset, known && offset < r.size && size <= r.size-offset
}
