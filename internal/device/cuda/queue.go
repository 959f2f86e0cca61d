package cuda

import (
	"time"

	"ferry/internal/core/addr"
	"ferry/internal/device"
	"ferry/internal/host/spin"
)

// queue is a stream that does not synchronize with the default stream.
type queue struct {
	gpu     *gpu
	stream  uintptr
	failure error
	// prints says that a kernel in the queue may have called printf. The driver writes its output
	// at a synchronization, not at a query, so one follows the query that finds the work done.
	prints bool
	// copying says that a copy has been enqueued since the last launch, and not been awaited.
	copying bool

	flag    flag
	graphs  graphCache
	gate    gate
	bracket *device.Bracket // for the next launch

	// The driver reads a launch's arguments through these.
	args     []uint64
	argBytes uintptr
	extra    [5]uintptr
}

func (g *gpu) NewQueue() (device.Queue, error) {
	stream, err := g.NewStream()
	if err != nil {
		return nil, err
	}
	return g.queueIn(stream), nil
}

func (g *gpu) queueIn(stream uintptr) *queue {
	return &queue{
		gpu: g, stream: stream, flag: flag{unusable: !hasNewerFunctions || !g.managesConcurrently},
		graphs: graphCache{made: map[shape]*graph{}, launches: map[shape]int{}},
	}
}

func (q *queue) call(f *function, arguments ...uintptr) error {
	if q.flag.forget(); q.failure == nil {
		q.failure = q.gpu.call(f, arguments...)
	}
	return q.failure
}

func (q *queue) CopyIn(to addr.Device, from addr.Host, size uintptr) error {
	q.copying = true
	return q.call(cuMemcpyHtoDAsync, uintptr(to), uintptr(from), size, q.stream)
}

func (q *queue) CopyOut(to addr.Host, from addr.Device, size uintptr) error {
	q.copying = true
	return q.call(cuMemcpyDtoHAsync, uintptr(to), uintptr(from), size, q.stream)
}

func (q *queue) CopyWithin(to, from addr.Device, size uintptr) error {
	return q.call(cuMemcpyDtoDAsync, uintptr(to), uintptr(from), size, q.stream)
}

func (q *queue) Fill(to addr.Device, value byte, size uintptr) error {
	return q.call(cuMemsetD8Async, uintptr(to), uintptr(value), size, q.stream)
}

func (q *queue) Launch(l *device.Launch) error {
	k := l.Kernel.(*kernel)
	if err := k.allowShared(l.SharedBytes); err != nil {
		return err
	}
	q.prints = q.prints || k.module.prints
	extra := q.holdArguments(k, l)
	// Behind a copy, a graph and a flag cost more than they gain. When threads compete, the driver's calls
	// set their pace, and those two slow them down by up to a half.
	pays := q.gpu.contention.IsSoleUser(l.Thread) && !q.copying && q.failure == nil
	var err error
	if q.bracket != nil {
		err = q.launchInBracket(k, l, extra)
	} else if !q.launchGraph(q.graphFor(k, l, extra, pays)) {
		err = q.launchPlainly(k, l, extra)
	}
	q.flag.forget()
	q.copying, q.flag.wanted = false, pays && err == nil && !q.prints
	return err
}

func (q *queue) launchPlainly(k *kernel, l *device.Launch, extra uintptr) error {
	return q.call(cuLaunchKernel, k.handle, uintptr(l.Teams[0]), uintptr(l.Teams[1]), uintptr(l.Teams[2]),
		uintptr(l.Threads[0]), uintptr(l.Threads[1]), uintptr(l.Threads[2]), uintptr(l.SharedBytes), q.stream, 0, extra)
}

// holdArguments copies a launch's arguments, and returns the address of the options that name them.
func (q *queue) holdArguments(k *kernel, l *device.Launch) uintptr {
	if q.args = append(q.args[:0], l.Args...); len(q.args) == 0 {
		return 0
	}
	if q.argBytes = uintptr(len(q.args)) * addr.PointerSize; l.Packed && k.argBytes() > 0 {
		q.argBytes = min(q.argBytes, k.argBytes()) // clang pads the last argument, which the driver refuses
	}
	q.extra = [...]uintptr{
		CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT, uintptr(addr.Of(&q.args[0])),
		CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT, uintptr(addr.Of(&q.argBytes)), CU_LAUNCH_PARAM_END_AS_INT,
	}
	return uintptr(addr.Of(&q.extra))
}

// Poll asks the driver even after a refused call, since the work before that call still runs.
func (q *queue) Poll() (bool, error) {
	if q.flag.wanted {
		q.askForFlag()
	}
	if done, known := q.flag.look(); known {
		return done, nil
	}
	done, err := q.gpu.poll(cuStreamQuery, q.stream)
	if !done && err == nil {
		return false, nil
	}
	if q.copying = false; done && q.prints {
		err, q.prints = q.gpu.call(cuStreamSynchronize, q.stream), false
	}
	if q.failure == nil {
		q.failure = err
	}
	return q.failure == nil, q.failure
}

func (q *queue) Mark(timed bool) (device.Marker, error) {
	pool, flags := &q.gpu.events[0], uintptr(CU_EVENT_DISABLE_TIMING)
	if timed {
		pool, flags = &q.gpu.events[1], 0
	}
	e := pool.Pop()
	if e == nil {
		handle, err := query[uintptr](q.gpu.context, cuEventCreate, 0, 0, flags)
		if err != nil {
			return nil, err
		}
		e = &event{context: q.gpu.context, handle: handle, pool: pool}
	}
	e.prints = q.prints
	if err := q.call(cuEventRecord, e.handle, q.stream); err != nil {
		e.Release()
		return nil, err
	}
	return e, nil
}

func (q *queue) After(marker device.Marker) error {
	return q.call(cuStreamWaitEvent, q.stream, marker.(*event).handle, 0)
}

type event struct {
	context context
	handle  uintptr
	pool    *spin.Stack[event]
	prints  bool // as its queue did when it was recorded
}

func (e *event) Poll() (bool, error) {
	done, err := e.context.poll(cuEventQuery, e.handle)
	if done && e.prints {
		err = e.context.call(cuEventSynchronize, e.handle)
	}
	return done && err == nil, err
}

func (e *event) Since(earlier device.Marker) (time.Duration, error) {
	milliseconds, err := query[float32](e.context, cuEventElapsedTime, 0, 0, earlier.(*event).handle, e.handle)
	return time.Duration(float64(milliseconds) * float64(time.Millisecond)), err
}

func (e *event) Release() { e.pool.Push(e) }
