package hsa

import (
	"errors"
	"sync/atomic"
	"time"
	"unsafe"

	"ferry/internal/core/addr"
	"ferry/internal/device"
	"ferry/internal/host/spin"
)

// An operation is one packet or copy in flight. It is also the marker of its queue up to itself.
type operation struct {
	gpu    *gpu
	signal uintptr // 1 until the operation is complete, then 0; negative if it failed
	ring   *ring   // nil for a copy
	// waitsFor are kept from reuse until this operation retires. If one's signal went back to 1
	// before the GPU looked, this operation would wait for a later one.
	waitsFor [2]*operation
	holders  atomic.Int32

	buffer     addr.Host // for kernel arguments or a fill's pattern
	bufferSize uintptr
}

// operationPool recycles operations, since signals and pinned buffers are slow to make.
type operationPool struct {
	mu        spin.Mutex
	all, idle []*operation
}

func (p *operationPool) everyOne() []*operation {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.all // it only grows
}

func (p *operationPool) takeIdle() *operation {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return nil
	}
	op := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	return op
}

// newOperation returns an operation that is held once, with a buffer of at least bufferSize.
func (g *gpu) newOperation(bufferSize uintptr) (*operation, error) {
	op := g.operations.takeIdle()
	if op == nil {
		op = &operation{gpu: g}
		if err := signalCreate.call(1, 0, 0, uintptr(unsafe.Pointer(&op.signal))); err != nil {
			return nil, err
		}
		g.operations.mu.Lock()
		g.operations.all = append(g.operations.all, op)
		g.operations.mu.Unlock()
	}
	op.ring = nil
	op.holders.Store(1)
	if err := op.growBuffer(bufferSize); err != nil {
		op.Release()
		return nil, err
	}
	signalReset.value(op.signal, 1)
	return op, nil
}

func (op *operation) growBuffer(size uintptr) error {
	if size <= op.bufferSize {
		return nil
	}
	size = (size + pageSize - 1) &^ (pageSize - 1)
	buffer, err := op.gpu.allocateOnHost(op.gpu.argumentPool, size)
	if err != nil {
		return err
	}
	old := op.buffer
	op.buffer, op.bufferSize = buffer, size
	if old == 0 {
		return nil
	}
	return poolFree.call(uintptr(old))
}

func (op *operation) remaining() int64 { return int64(signalLoad.value(op.signal)) }

func (op *operation) hold() *operation {
	op.holders.Add(1)
	return op
}

func (op *operation) Release() {
	if op.holders.Add(-1) == 0 {
		pool := &op.gpu.operations
		pool.mu.Lock()
		pool.idle = append(pool.idle, op)
		pool.mu.Unlock()
	}
}

// retire ends its queue's hold on an operation that the GPU has finished with, or never saw.
func (op *operation) retire() {
	for i, earlier := range op.waitsFor {
		if earlier != nil {
			op.waitsFor[i] = nil
			earlier.Release()
		}
	}
	op.Release()
}

func (op *operation) Poll() (bool, error) {
	remaining := op.remaining()
	op.gpu.printer.flush()
	switch {
	case remaining < 0:
		return false, op.gpu.fail(errCopyFailed)
	case remaining > 0:
		return false, op.gpu.patrol()
	}
	return true, nil
}

func (op *operation) Since(earlier device.Marker) (time.Duration, error) {
	start, isOperation := earlier.(*operation)
	if !isOperation || start.ring == nil || op.ring == nil {
		return 0, errors.New("a marker is not timed")
	}
	from, startErr := start.endTick()
	to, endErr := op.endTick()
	return time.Duration(float64(int64(to-from)) / float64(op.gpu.ticksPerSecond) * 1e9), errors.Join(startErr, endErr)
}

func (op *operation) endTick() (uint64, error) {
	var times packetTimes
	err := packetTime.call(op.gpu.agent, op.signal, uintptr(unsafe.Pointer(&times)))
	return times.end, err
}
