package offload

import "ferry/internal/device"

// queue is a back end's queue, and what the operations in it share.
type queue struct {
	device.Queue
	workspace *workspace     // while a kernel in it has one; guarded by workspaces.lock
	zeroCopy  *zeroCopySpace // only in a thread's own queue
}

func (d *Device) newQueue() (*queue, error) {
	q, err := d.BackEnd.NewQueue()
	if err != nil {
		return nil, err
	}
	return &queue{Queue: q}, nil
}

// borrowQueue returns an idle queue, which the caller may give back to d.spareQueues.
func (d *Device) borrowQueue() (*queue, error) {
	if q := d.spareQueues.Pop(); q != nil {
		return q, nil
	}
	return d.newQueue()
}

// queue returns the thread's own queue on an open device.
func (t *Thread) queue(d *Device) (q *queue, err error) {
	if t.queues == nil {
		t.queues = make([]*queue, len(t.runtime.Devices()))
	}
	if t.queues[d.Number] == nil {
		t.queues[d.Number], err = d.borrowQueue()
	}
	return t.queues[d.Number], err
}
