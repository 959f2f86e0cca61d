package driver

import (
	"math/rand/v2"
	"slices"
	"sync"
	"time"
)

// An EventID names something that host threads sleep on. Zero names none.
type EventID uint32

// MaxEvents is the driver's limit for one process.
const MaxEvents = 4096

type event struct {
	live, manualReset, signaled bool
	ofQueues                    bool
	waiters                     []chan struct{}
}

type eventTable struct {
	mu     sync.Mutex
	events [MaxEvents]event
}

// CreateEvent returns zero when none is left.
func (d *Driver) CreateEvent(manualReset, signaled bool) EventID {
	d.events.mu.Lock()
	defer d.events.mu.Unlock()
	for id := EventID(1); id < MaxEvents; id++ {
		if e := &d.events.events[id]; !e.live {
			*e = event{live: true, manualReset: manualReset, signaled: signaled}
			return id
		}
	}
	return 0
}

// DestroyEvent frees an event's number.
func (d *Driver) DestroyEvent(id EventID) {
	d.events.mu.Lock()
	defer d.events.mu.Unlock()
	d.events.events[id].live = false
}

// SetEvent wakes the threads that sleep on an event. If there is none, the next wait returns at once.
func (d *Driver) SetEvent(id EventID) {
	d.events.mu.Lock()
	defer d.events.mu.Unlock()
	e := &d.events.events[id]
	e.signaled = e.manualReset || len(e.waiters) == 0
	for _, waiter := range e.waiters {
		select {
		case waiter <- struct{}{}:
		default:
		}
	}
}

// interrupt is how a GPU sets an event.
func (d *Driver) interrupt(id EventID) {
	if rand.Float64() < d.LoseWakeups {
		d.trace("lost a wake-up")
		return
	}
	d.SetEvent(id)
}

// Wait sleeps until any of the events is set, and reports false if the time runs out first.
//
// All compute queues share one event, and runtime 5.2 has a race on it: a thread that destroys a
// queue reads its signal, then sleeps without limit; in between, the runtime's event thread sets
// the event and consumes it in its own next wait. So that kind of wait is cut short here, unless
// TeardownRace asks for the race.
func (d *Driver) Wait(ids []EventID, limit time.Duration) bool {
	destroying := len(ids) == 1 && d.events.isOfQueues(ids[0])
	switch {
	case destroying && d.TeardownRace:
		time.Sleep(destroyerPause)
	case destroying:
		limit = min(limit, 5*time.Millisecond)
	case d.TeardownRace:
		defer time.Sleep(eventThreadPause)
	}
	return d.events.wait(ids, limit)
}

// The race needs both threads to be late, which on an idle machine neither is.
const (
	// The destroying thread spins for 200 us, and never sleeps if it is answered by then.
	eventThreadPause = 5 * time.Millisecond
	// It must then fall asleep after the event thread has answered and has waited again.
	destroyerPause = 10 * eventThreadPause
)

func (table *eventTable) isOfQueues(id EventID) bool {
	table.mu.Lock()
	defer table.mu.Unlock()
	return table.events[id].ofQueues
}

func (table *eventTable) wait(ids []EventID, limit time.Duration) bool {
	table.mu.Lock()
	wake := make(chan struct{}, len(ids))
	for _, id := range ids {
		e := &table.events[id]
		e.waiters = append(e.waiters, wake)
		if e.signaled {
			e.signaled = e.manualReset
			wake <- struct{}{}
		}
	}
	table.mu.Unlock()

	woken := false
	select {
	case <-wake:
		woken = true
	case <-time.After(limit):
	}

	table.mu.Lock()
	defer table.mu.Unlock()
	for _, id := range ids {
		e := &table.events[id]
		e.waiters = slices.DeleteFunc(e.waiters, func(waiter chan struct{}) bool { return waiter == wake })
	}
	return woken || len(wake) > 0
}
