package driver

import (
	"errors"
	"fmt"
	"unsafe"

	"ferry/test/amdrig/gcn"
)

// AQL packet types and fields (HSA Platform System Architecture 1.2, section 2.9).
const (
	packetVendor     = 0
	packetInvalid    = 1
	packetDispatch   = 2
	packetBarrierAnd = 3

	packetSize = 64
	barrierBit = 1 << 8
)

// Fields of amd_queue_t.
const (
	readIndexOffset  = 128
	propertiesOffset = 180
	profilingBit     = 1 << 3
)

// descriptor returns the address of the queue's amd_queue_t.
func (q *Queue) descriptor() uint64 {
	return uint64(uintptr(unsafe.Pointer(q.ReadIndex))) - readIndexOffset
}

// A queueError is one of the driver's exception codes.
type queueError int

const (
	errTrap        queueError = 2
	errAperture    queueError = 6
	errDimensions  queueError = 16
	errGroupMemory queueError = 17
	errCode        queueError = 18
	errPacket      queueError = 20
	errGroupSize   queueError = 21
)

func (e queueError) Error() string { return fmt.Sprintf("queue error %d", int(e)) }

// StartCompute starts a queue of AQL packets and returns its ID.
func (d *Driver) StartCompute(q *Queue) int64 {
	q.Doorbell.Store(-1)
	d.events.mu.Lock()
	d.events.events[q.ErrorEvent].ofQueues = true
	d.events.mu.Unlock()
	return d.start(q, q.processPackets)
}

// processPackets launches packets in order. They overlap unless a barrier bit or packet forbids it.
func (q *Queue) processPackets() {
	earlier := make(chan struct{}) // closed when all packets so far are complete
	close(earlier)
	defer func() { <-earlier }()
	for index, end := uint64(0), uint64(0); ; index++ {
		packet := q.Ring[index*packetSize%uint64(len(q.Ring)):][:packetSize]
		header := atomic32(packet)
		submitted := func() bool {
			if q.Doorbell.Swap(-1) >= 0 { // producers may ring out of order, so the value is only a hint
				end = q.WriteIndex.Load()
			}
			return end > index && q.ReadIndex.Load()+uint64(len(q.Ring))/packetSize > index &&
				uint8(header.Load()) != packetInvalid
		}
		if !q.poll(submitted) {
			return
		}
		bits := header.Load()
		if bits&barrierBit != 0 {
			<-earlier
		}
		before, executed, retired := earlier, make(chan struct{}), make(chan struct{})
		earlier = retired
		go func() {
			defer close(retired)
			started := Ticks()
			if err := q.execute(packet); err == nil {
				q.complete(le.Uint64(packet[56:]), started)
			} else {
				q.fail(err)
			}
			close(executed)
			<-before
			if !q.halted() {
				header.Store(packetInvalid)
				q.ReadIndex.Store(index + 1)
			}
		}()
		if uint8(bits) != packetDispatch {
			<-executed
		}
	}
}

func (q *Queue) execute(packet []byte) error {
	q.driver.dawdle()
	if q.halted() {
		return gcn.ErrStopped
	}
	switch packet[0] {
	case packetVendor: // the runtime flushes caches this way, and the rig has none
		return nil
	case packetDispatch:
		return q.dispatch(packet)
	case packetBarrierAnd:
		for offset := 8; offset < 48; offset += 8 {
			if handle := le.Uint64(packet[offset:]); handle != 0 {
				s := q.signal(handle)
				if s == nil || !q.poll(func() bool { return s.value().Load() == 0 }) {
					return gcn.ErrStopped
				}
			}
		}
		return nil
	}
	return errPacket
}

func (q *Queue) dispatch(packet []byte) error {
	d := &gcn.Dispatch{
		GroupSize: uint32(le.Uint16(packet[4:])), GridSize: le.Uint32(packet[12:]),
		PrivateBytes: le.Uint32(packet[24:]), GroupBytes: le.Uint32(packet[28:]),
		Descriptor: le.Uint64(packet[32:]), Arguments: le.Uint64(packet[40:]),
		Packet: uint64(uintptr(unsafe.Pointer(&packet[0]))),
		Queue:  q.descriptor(),
		Memory: q.driver.view(q.Node), Stopped: q.halted,
	}
	code := q.driver.Find(d.Descriptor)
	switch {
	case packet[2]&3 == 0 || d.GridSize == 0:
		return errDimensions
	case d.GroupSize == 0 || d.GroupSize > 1024:
		return errGroupSize
	case d.GroupBytes > 64<<10:
		return errGroupMemory
	case code == nil:
		return errCode
	case d.Arguments%16 != 0:
		return errPacket
	case le.Uint32(packet[6:]) != 1<<16|1 || le.Uint64(packet[16:]) != 1<<32|1:
		return errors.New("a grid of more than one dimension")
	}
	if ownedByProgram := code.Node != 0; ownedByProgram { // the runtime keeps its copy kernels on the host
		q.driver.trace("kernel on GPU %d: %d groups of %d, %d bytes of LDS, %d private",
			q.Node-1, d.GridSize/d.GroupSize, d.GroupSize, d.GroupBytes, d.PrivateBytes)
		switch q.driver.kernels.Add(1) {
		case q.driver.FaultKernel:
			return &gcn.Fault{Address: 0xbad0000}
		case q.driver.RejectKernel:
			return errPacket
		case q.driver.StallKernel:
			q.poll(func() bool { return false })
			return gcn.ErrStopped
		}
	}
	return d.Run()
}

// fail halts the queue. The packet's completion signal never changes, as on the hardware.
func (q *Queue) fail(err error) {
	var fault *gcn.Fault
	var code queueError
	switch {
	case errors.Is(err, gcn.ErrStopped):
		return
	case errors.As(err, &fault):
		q.driver.fault(q.Node, fault.Address)
		return
	case errors.Is(err, gcn.ErrTrap):
		code = errTrap
	case errors.Is(err, gcn.ErrAperture):
		code = errAperture
	case !errors.As(err, &code):
		Fatal(err)
	}
	q.driver.trace("%v", err)
	q.stopped.Store(true)
	q.ErrorReason.Or(1 << (code - 1))
	q.driver.interrupt(q.ErrorEvent)
}

func (q *Queue) complete(handle, started uint64) {
	if handle == 0 {
		return
	}
	if s := q.signal(handle); s != nil {
		if profiling := atomic32(q.access(q.descriptor()+propertiesOffset, 4)).Load()&profilingBit != 0; profiling {
			s.setTimes(started, Ticks())
		}
		event := s.event() // the host may destroy the signal as soon as its value changes
		s.value().Add(-1)
		if event != 0 {
			q.driver.interrupt(event)
		}
	}
}
