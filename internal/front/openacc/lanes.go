package openacc

import (
	"ferry/internal/core/event"
	"ferry/internal/core/offload"
)

// laneOf names a queue for listeners. Sync, and any queue of the host, is none.
func laneOf(d *offload.Device, async Async) event.Lane {
	if d == nil || async == Sync {
		return event.Lane{}
	}
	return event.Lane{Device: d.Number, Number: int(async), IsNamed: true}
}

// announceWait tells listeners of a wait for queues of a device. On a CPU device, nothing else shows it.
func (t *Thread) announceWait(d *offload.Device, w Waits, into event.Lane) {
	if d == nil || !event.Heard() {
		return
	}
	join := &event.Join{All: w.All, Into: into}
	for _, async := range w.Queues {
		async, _ = t.queue(async) // the wait has checked it
		join.Lanes = append(join.Lanes, laneOf(d, async))
	}
	event.Emit(event.Event{Kind: event.Joined, Device: d.Number, Join: join})
}

// awaitQueues waits for the runtime's own work in all of a device's queues.
func (t *Thread) awaitQueues(d *offload.Device) error {
	t.announceWait(d, Waits{All: true}, event.Lane{})
	return await(t.runtime.queuesOf(d).all())
}
