package hsa

import (
	"math"
	"sync/atomic"
	"unsafe"

	"ferry/internal/core/addr"
)

const (
	// ringCount is how many hardware queues a device's queues share. A GPU has few, for all processes.
	ringCount   = 4
	ringPackets = 1024
)

// A packet is a dispatchPacket or a barrierPacket as the GPU reads it.
type packet struct {
	header uint32 // with the field after it, since the two must be published together
	body   [15]uint32
}

// A ring is a hardware queue. Any thread may submit to it.
type ring struct {
	gpu    *gpu
	handle uintptr
	*hsaQueue
}

func (g *gpu) newRing() (*ring, error) {
	const unknownSize = math.MaxUint32 // of the stacks and LDS that its kernels will need
	var handle addr.Host
	callback, record := g.health.queueErrorHandler()
	err := queueCreate.call(g.agent, uintptr(g.ringSize), queueMultiProducer, callback, record,
		unknownSize, unknownSize, uintptr(unsafe.Pointer(&handle)))
	if err != nil {
		return nil, err
	}
	return &ring{g, uintptr(handle), addr.At[hsaQueue](handle)}, enableProfiling.call(uintptr(handle), 1)
}

// submit publishes a packet, and returns the index after it (HSA Platform System Architecture 1.2,
// section 2.8.3). It claims a slot only when one is free, so a claimed slot is always filled at once.
func (r *ring) submit(p *packet) (uintptr, error) {
	var index uintptr
	err := r.gpu.await(func() bool {
		read := loadReadIndex.value(r.handle)
		index = loadWriteIndex.value(r.handle)
		return index-read < uintptr(r.size) && swapWriteIndex.value(r.handle, index, index+1) == index
	})
	if err != nil {
		return 0, err
	}
	slot := &addr.Array[packet](addr.Host(r.ring), int(r.size))[index%uintptr(r.size)]
	slot.body = p.body
	atomic.StoreUint32(&slot.header, p.header)
	signalStore.value(r.doorbell, index)
	return index + 1, nil
}

func (p *dispatchPacket) raw() *packet { return (*packet)(unsafe.Pointer(p)) }
func (p *barrierPacket) raw() *packet  { return (*packet)(unsafe.Pointer(p)) }
