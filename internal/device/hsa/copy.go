package hsa

import "ferry/internal/core/addr"

// bounceBytes is the piece in which a queue copies memory that is not pinned.
const bounceBytes = 1 << 20

// copier is the part of a queue that copies use. Its first two fields save an allocation for each call.
type copier struct {
	record     pointerRecord
	dependency uintptr
	bounce     addr.Host
}

// An end is one side of a copy.
type end struct{ address, agent uintptr }

func (q *queue) onDevice(address addr.Device) end { return end{uintptr(address), q.gpu.agent} }
func (q *queue) onHost(address uintptr) end       { return end{address, q.gpu.host} }

func (q *queue) copy(to, from end, size uintptr) error {
	if size == 0 { // the runtime would never complete its signal
		return q.gpu.failure()
	}
	op, err := q.prepareCopy(0)
	if err != nil {
		return err
	}
	return q.startCopy(op, to, from, size)
}

func (q *queue) prepareCopy(bufferSize uintptr) (*operation, error) {
	if err := q.adoptForeignWork(); err != nil {
		return nil, err
	}
	return q.prepare(bufferSize)
}

func (q *queue) startCopy(op *operation, to, from end, size uintptr) error {
	return q.start(op, func() error {
		if op.waitsFor[0] == nil {
			return asyncCopy.callInPlace(to.address, to.agent, from.address, from.agent, size, 0, 0, op.signal)
		}
		q.dependency = op.waitsFor[0].signal
		return asyncCopy.callInPlace(to.address, to.agent, from.address, from.agent, size, 1, uintptr(addr.Of(&q.dependency)), op.signal)
	})
}

func (q *queue) CopyIn(to addr.Device, from addr.Host, size uintptr) error {
	if pinned, isPinned := q.record.translate(from, size); isPinned {
		return q.copy(q.onDevice(to), q.onHost(pinned), size)
	}
	return q.inPieces(from.Bytes(size), func(offset uintptr, piece []byte) error {
		copy(q.bounce.Bytes(bounceBytes), piece)
		return q.copyNow(q.onDevice(to+addr.Device(offset)), q.onHost(uintptr(q.bounce)), len(piece))
	})
}

func (q *queue) CopyOut(to addr.Host, from addr.Device, size uintptr) error {
	if pinned, isPinned := q.record.translate(to, size); isPinned {
		return q.copy(q.onHost(pinned), q.onDevice(from), size)
	}
	return q.inPieces(to.Bytes(size), func(offset uintptr, piece []byte) error {
		err := q.copyNow(q.onHost(uintptr(q.bounce)), q.onDevice(from+addr.Device(offset)), len(piece))
		if err == nil {
			copy(piece, q.bounce.Bytes(bounceBytes))
		}
		return err
	})
}

// inPieces moves memory that the GPU cannot reach. It is slow; large copies arrive here staged.
func (q *queue) inPieces(host []byte, move func(offset uintptr, piece []byte) error) (err error) {
	if q.bounce == 0 {
		q.bounce, err = q.gpu.allocateOnHost(q.gpu.pinnedPool, bounceBytes)
	}
	for offset := 0; offset < len(host) && err == nil; offset += bounceBytes {
		err = move(uintptr(offset), host[offset:min(offset+bounceBytes, len(host))])
	}
	return err
}

func (q *queue) copyNow(to, from end, size int) error {
	if err := q.copy(to, from, uintptr(size)); err != nil {
		return err
	}
	return q.gpu.await(func() bool { return q.retireFinished() == 0 })
}

func (q *queue) CopyWithin(to, from addr.Device, size uintptr) error {
	return q.copy(q.onDevice(to), q.onDevice(from), size)
}

// Fill copies a page of the value, then doubles it. The runtime's own fill takes only whole
// words, and waits for them without a bound.
func (q *queue) Fill(to addr.Device, value byte, size uintptr) error {
	if size == 0 {
		return q.gpu.failure()
	}
	filled := min(size, pageSize)
	op, err := q.prepareCopy(filled)
	if err != nil {
		return err
	}
	pattern := op.buffer.Bytes(filled)
	for i := range pattern {
		pattern[i] = value
	}
	err = q.startCopy(op, q.onDevice(to), q.onHost(uintptr(op.buffer)), filled)
	for ; filled < size && err == nil; filled *= 2 {
		err = q.CopyWithin(to+addr.Device(filled), to, min(filled, size-filled))
	}
	return err
}
