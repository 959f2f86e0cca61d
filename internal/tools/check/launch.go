package check

// #include "kernel.h"
import "C"

import (
	"cmp"
	"unsafe"

	"ferry/internal/core/addr"
	"ferry/internal/core/event"
	"ferry/internal/device"
)

const (
	// gpuTeams is how many teams of 128 threads an H100 holds at once.
	gpuTeams = 2112
	// A race between neighbouring iterations shows wherever a loop is divided, so a few teams and threads are enough.
	fewTeams, fewThreads = 8, 4

	mostUnordered = C.MOST_UNORDERED
)

func (d *checked) raceTable() *C.race_table {
	return addr.At[C.race_table](d.Scratch() + C.RACES_OFFSET)
}

// startRunner has the worker run the device's code as strands.
func (d *checked) startRunner() error {
	const listBytes = 64 << 30
	list, reserveErr := d.Reserve(listBytes)
	runner, err := d.Routine(routinePrefix + "run")
	if err = cmp.Or(reserveErr, err); err == nil {
		d.raceTable().written, d.written.list = C.uintptr_t(list), d.View(list)
		d.SetRunner(runner)
	}
	return err
}

// describe tells the worker of a step's action.
func (d *checked) describe(s *step) (o C.checked_operation) {
	o.number = C.uint32_t(d.checker.actionOf(s).number)
	o.finds_races, o.sees_threads = C.bool(d.checker.findsRaces), C.bool(d.seesThreads.Load())
	o.unordered_count = C.uint32_t(copy(unsafe.Slice((*uint32)(&o.unordered[0]), len(o.unordered)), s.unordered))
	return o
}

func (d *checked) run(launch *device.Launch, o *C.checked_operation) error {
	return d.Run(launch, unsafe.Slice((*byte)(unsafe.Pointer(o)), C.sizeof_checked_operation))
}

// noteCopy has the worker compare a copy with the work that may overlap it, and remember it for later work.
func (d *checked) noteCopy(s *step, address addr.Device, size uintptr, writes bool) {
	a := d.checker.actionOf(s)
	// The runtime itself orders the copies that begin and end a mapping with other threads' constructs.
	isExplicit := s.Kind == event.Update || s.Kind == event.Routine
	if size == 0 || !d.checker.findsRaces || a.lane == nil && len(s.unordered) == 0 && (!isExplicit || !a.isInPhase()) {
		return
	}
	o := d.describe(s)
	if !isExplicit {
		pending := d.checker.order.pendingAmong(s.unordered)
		o.unordered_count = C.uint32_t(copy(unsafe.Slice((*uint32)(&o.unordered[0]), len(o.unordered)), pending))
		if a.lane == nil && len(pending) == 0 {
			return
		}
	}
	o.address, o.size, o.writes = C.uintptr_t(address), C.uintptr_t(size), C.bool(writes)
	_ = d.run(nil, &o) // a worker that has failed fails the next kernel too
	d.collectRaces()
}

func (d *checked) NewQueue() (device.Queue, error) {
	inner, err := d.Device.NewQueue()
	return &queue{Queue: inner, device: d}, err
}

type queue struct {
	device.Queue
	device  *checked
	next    C.checked_operation // for the launch that follows; a constructor has none
	failure error
}

// Launch chooses the teams, where the program leaves that open. Code that asks for its team's number gets as many as on a
// GPU. Each has two iterations if it can, so that a race within a team shows too.
func (q *queue) Launch(launch *device.Launch) error {
	most := uint64(fewTeams)
	if q.device.seesTeams.Load() {
		most = gpuTeams
	}
	if trips := launch.TripCount; trips > 0 {
		most = min(most, max(trips/2, min(trips, 2)))
	}
	chosen := *launch
	chosen.Teams[0] = cmp.Or(launch.Teams[0], launch.Defaults.Count, uint32(most))
	if _, err := q.Poll(); err != nil {
		return err
	}
	q.failure, q.next = q.device.run(&chosen, &q.next), C.checked_operation{}
	return q.failure
}

func (q *queue) Poll() (bool, error) {
	if q.failure != nil {
		return false, q.failure
	}
	return q.Queue.Poll()
}
