package openacc

import (
	"ferry/internal/core/event"
	"ferry/internal/core/offload"
	"ferry/internal/device"
)

// A queue is bound to a stream once the program has asked for its stream or given it one (OpenACC 3.3, appendix A.2).
// Synchronous directives wait for the stream of Sync, which is the vendor's default stream unless the program sets it.

// vendorDevice returns the current device if it is of that type, and otherwise nil.
func (t *Thread) vendorDevice(deviceType DeviceType) (*offload.Device, error) {
	d, err := t.device(event.Routine, 0)
	if typeOf(d) != deviceType {
		return nil, err
	}
	return d, err
}

// Handles is acc_get_current_cuda_device and acc_get_current_cuda_context, or their twins for another type.
func (t *Thread) Handles(deviceType DeviceType) (vendorDevice, context uintptr, err error) {
	d, err := t.vendorDevice(deviceType)
	if d == nil || err != nil {
		return 0, 0, err
	}
	vendorDevice, context = d.BackEnd.(device.Streamer).Handles()
	return vendorDevice, context, t.offload.MakeCurrent(d)
}

// Stream is acc_get_cuda_stream, or its twin for another type.
func (t *Thread) Stream(deviceType DeviceType, async Async) (uintptr, error) {
	d, err := t.vendorDevice(deviceType)
	if err == nil {
		async, err = t.queue(async)
	}
	if d == nil || err != nil {
		return 0, err
	}
	q := t.runtime.queuesOf(d)
	if s := q.streamOf(async); s != nil {
		return s.Handle, nil
	}
	s := d.StreamAt(0)
	if async != Sync {
		if s, err = t.offload.NewStream(d); err != nil {
			return 0, err
		}
	}
	s = q.bind(async, s, false)
	return s.Handle, t.fence(d, async)
}

// SetStream is acc_set_cuda_stream, or its twin for another type. It reports whether the current device is of that type.
func (t *Thread) SetStream(deviceType DeviceType, async Async, handle uintptr) (bool, error) {
	d, err := t.vendorDevice(deviceType)
	if err == nil {
		async, err = t.queue(async)
	}
	if d == nil || err != nil {
		return false, err
	}
	// The program may have destroyed the stream that this one replaces, so only Ferry's own work there is followed.
	t.runtime.queuesOf(d).bind(async, d.StreamAt(handle), true)
	return true, t.fence(d, async)
}

// fence makes the end of a bound queue and the end of its stream the same point.
func (t *Thread) fence(d *offload.Device, async Async) error {
	return t.onQueue(d, async, NoWaits, func() error {
		if async == Sync {
			return t.runtime.offload.CatchUp()
		}
		return t.offload.Fence(d)
	})
}

// bind returns the queue's stream, which is s unless it has one that s may not replace.
func (q *queues) bind(async Async, s *offload.Stream, replaces bool) *offload.Stream {
	q.lock.Lock()
	defer q.lock.Unlock()
	if replaces || q.streams[async] == nil {
		q.streams[async] = s
	}
	q.hasStreams.Store(true)
	return q.streams[async]
}

// streamOf returns nil for a queue that is not bound.
func (q *queues) streamOf(async Async) *offload.Stream {
	if !q.hasStreams.Load() {
		return nil
	}
	q.lock.Lock()
	defer q.lock.Unlock()
	return q.streams[async]
}

func (q *queues) allStreams() (bound []boundQueue) {
	q.lock.Lock()
	defer q.lock.Unlock()
	for async, s := range q.streams {
		bound = append(bound, boundQueue{async, s})
	}
	return bound
}

type boundQueue struct {
	async  Async
	stream *offload.Stream
}

// awaitLibraries waits for the libraries' work that a synchronous directive follows. Programs that were written for
// other runtimes call cuBLAS in the default stream, and expect the next directive to see the result.
func (r *Runtime) awaitLibraries(d *offload.Device) error {
	if d == nil {
		return nil
	}
	s := r.queuesOf(d).streamOf(Sync)
	if s == nil && d.MayServeLibraries() {
		s = d.StreamAt(0)
	}
	return device.Await(s)
}
