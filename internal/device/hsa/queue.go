package hsa

import (
	"slices"

	"ferry/internal/device"
)

// maxPending bounds a queue's unfinished operations. Past it the queue waits here, where it can see
// a failure, and not in the runtime, which spins without end when its copy ring is full.
const maxPending = 64

// A queue orders kernels, which go to a ring, and copies, which go to the runtime's DMA engines.
type queue struct {
	gpu     *gpu
	ring    *ring
	pending []*operation // oldest first; each waits for the one before it

	// A ring that another library may write to is the queue's own. Its packets end at submitted
	// unless that library has added some.
	exported  bool
	submitted uintptr

	copier
}

func (g *gpu) NewQueue() (device.Queue, error) {
	r, err := g.rings[(g.queuesMade.Add(1)-1)%ringCount]()
	if err != nil {
		return nil, err
	}
	return &queue{gpu: g, ring: r}, nil
}

func (q *queue) last() *operation {
	if len(q.pending) == 0 {
		return nil
	}
	return q.pending[len(q.pending)-1]
}

// retireFinished returns how many operations are left.
func (q *queue) retireFinished() int {
	finished := 0
	for ; finished < len(q.pending) && q.pending[finished].remaining() == 0; finished++ {
		q.pending[finished].retire()
	}
	if finished > 0 {
		inFlight().Add(int64(-finished))
		q.pending = slices.Delete(q.pending, 0, finished)
	}
	return len(q.pending)
}

// prepare returns an operation that holds the queue's last one, if that is unfinished.
func (q *queue) prepare(bufferSize uintptr) (*operation, error) {
	if err := q.gpu.failure(); err != nil {
		return nil, err
	}
	if err := q.gpu.await(func() bool { return q.retireFinished() < maxPending }); err != nil {
		return nil, err
	}
	op, err := q.gpu.newOperation(bufferSize)
	if last := q.last(); err == nil && last != nil {
		op.waitsFor[0] = last.hold()
	}
	return op, err
}

// start records an operation and hands it over.
func (q *queue) start(op *operation, submit func() error) error {
	inFlight().Add(1)
	if err := submit(); err != nil {
		inFlight().Add(-1)
		op.retire()
		return err
	}
	q.pending = append(q.pending, op)
	return nil
}

// send starts an operation that is a packet.
func (q *queue) send(op *operation, p *packet) error {
	op.ring = q.ring
	p.header |= headerAcquire | headerRelease
	// The barrier bit waits for other queues' packets on the ring too, so it is set only at need.
	if q.exported || op.waitsFor[0] != nil {
		p.header |= headerBarrier
	}
	return q.start(op, func() (err error) {
		q.submitted, err = q.ring.submit(p)
		return err
	})
}

// barrier makes the ring wait for the queue's last operation and for other, which may be nil.
func (q *queue) barrier(other *operation) error {
	op, err := q.prepare(0)
	if err != nil {
		return err
	}
	if other != nil {
		op.waitsFor[1] = other.hold()
	}
	p := barrierPacket{header: packetBarrierAnd, completion: op.signal}
	for i, earlier := range op.waitsFor {
		if earlier != nil {
			p.waitsFor[i] = earlier.signal
		}
	}
	return q.send(op, p.raw())
}

// joinRing puts the queue's last operation on its ring, where the barrier bit can wait for it.
func (q *queue) joinRing() error {
	if q.retireFinished() == 0 || q.last().ring == q.ring {
		return nil
	}
	return q.barrier(nil)
}

// adoptForeignWork makes another library's packets part of the queue.
func (q *queue) adoptForeignWork() error {
	if !q.exported || loadWriteIndex.value(q.ring.handle) == q.submitted {
		return nil
	}
	return q.barrier(nil)
}

func (q *queue) Launch(launch *device.Launch) error {
	k := launch.Kernel.(*kernel)
	p, err := k.packet(launch)
	if err != nil {
		return err
	}
	if err := q.joinRing(); err != nil {
		return err
	}
	op, err := q.prepare(uintptr(k.ArgumentBytes))
	if err != nil {
		return err
	}
	k.writeArguments(op.buffer.Bytes(uintptr(k.ArgumentBytes)), launch, &p, q.ring)
	p.arguments, p.completion = uintptr(op.buffer), op.signal
	return q.send(op, p.raw())
}

func (q *queue) Poll() (bool, error) {
	if err := q.adoptForeignWork(); err != nil {
		return false, err
	}
	if q.retireFinished() > 0 {
		_, err := q.pending[0].Poll()
		return false, err
	}
	q.gpu.printer.flush()
	err := q.gpu.failure()
	return err == nil, err
}

func (q *queue) Mark(timed bool) (device.Marker, error) {
	err := q.adoptForeignWork()
	if err == nil && (timed || len(q.pending) == 0) { // only packets have times
		err = q.barrier(nil)
	}
	if err != nil {
		return nil, err
	}
	return q.last().hold(), nil
}

func (q *queue) After(marker device.Marker) error {
	op := marker.(*operation)
	if passed, err := op.Poll(); passed || err != nil {
		return err
	}
	return q.barrier(op)
}

// The numbers of the OpenMP Additional Definitions, sections 1 and 2.
const (
	runtimeHSA = 7
	vendorAMD  = 1
)

// Native gives the queue a ring of its own. Packets that the caller adds to it with the barrier bit
// follow the queue's earlier work, and the queue's later work follows them.
func (q *queue) Native() device.Native {
	if !q.exported {
		own, err := q.gpu.newRing()
		if err != nil {
			_ = q.gpu.fail(err) // the next call reports it
		} else {
			q.ring, q.exported, q.submitted = own, true, 0
		}
	}
	if err := q.joinRing(); err != nil {
		_ = q.gpu.fail(err)
	}
	return device.Native{
		RuntimeID: runtimeHSA, Runtime: "hsa", VendorID: vendorAMD, Vendor: "amd", Device: q.gpu.agent, Queue: q.ring.handle,
	}
}
