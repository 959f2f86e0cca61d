package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"ferry/internal/core/event"
	"ferry/internal/core/offload"
	"ferry/internal/host/rescue"
)

const (
	glancesPerLimit = 20
	// nudgePatience is how long finished work gets to be completed before it is called stuck.
	nudgePatience = 2 * time.Second
	// nudges allows for the copies that follow a kernel, which each start only when it is polled.
	nudges     = 50
	waitsShown = 16
)

// watchdog ages the operations in flight by glancing at them, so that they need read no clock.
type watchdog[ID comparable] struct {
	now  time.Duration // time that the process has run, by the glances' count
	seen map[ID]*age
}

type age struct {
	first time.Duration
	clock time.Duration // when the last operation that it may be queued behind ended
	last  time.Duration
}

// glance notes what is in flight, and returns how long the most overdue operation has been stuck.
func (w *watchdog[ID]) glance(inFlight []ID, elapsed time.Duration) (longest time.Duration) {
	w.now += elapsed
	for _, id := range inFlight {
		if w.seen[id] == nil {
			w.seen[id] = &age{first: w.now, clock: w.now}
		}
		w.seen[id].last = w.now
	}
	oldestEnded := w.now
	for id, s := range w.seen {
		if s.last != w.now {
			oldestEnded = min(oldestEnded, s.first)
			delete(w.seen, id)
		}
	}
	for _, s := range w.seen {
		if s.first >= oldestEnded {
			s.clock = w.now
		}
		longest = max(longest, w.now-s.clock)
	}
	return longest
}

// AwaitHang returns a report once an operation has outlasted limit. Time spent behind earlier
// operations that do end is not counted, nor time for which the process was stopped.
func AwaitHang(r *offload.Runtime, limit time.Duration, fatal bool) Report {
	w := watchdog[offload.ActivityID]{seen: map[offload.ActivityID]*age{}}
	period := max(limit/glancesPerLimit, time.Millisecond)
	for {
		// Go's timers would open descriptors, which the program is free to close.
		pause := syscall.NsecToTimespec(int64(period))
		_ = syscall.Nanosleep(&pause, nil) // the runtime's threads take no signal that could cut it short
		if w.glance(r.InFlight(), period) < limit {
			continue
		}
		nudge(r)
		if w.glance(r.InFlight(), 1) < limit {
			continue
		}
		stuck := slices.DeleteFunc(r.Activities(), func(a offload.Activity) bool { return w.seen[a.ID] == nil })
		if slices.ContainsFunc(stuck, func(a offload.Activity) bool { return w.now-w.seen[a.ID].clock >= limit }) {
			return hang(&w, stuck, limit, fatal)
		}
	}
}

// nudge completes the nowait work that has ended while the host was busy with something else.
func nudge(r *offload.Runtime) {
	done := make(chan struct{})
	rescue.Go(func() {
		for range nudges {
			r.Nudge()
			time.Sleep(time.Millisecond)
		}
		close(done)
	})
	select {
	case <-done:
	case <-time.After(nudgePatience):
	}
}

func hang(w *watchdog[offload.ActivityID], activities []offload.Activity, limit time.Duration, fatal bool) Report {
	isRunning := func(a offload.Activity) int {
		if a.Phase == offload.Launched && w.now-w.seen[a.ID].clock >= limit {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(activities, func(x, y offload.Activity) int {
		return cmp.Or(isRunning(x)-isRunning(y), cmp.Compare(w.seen[x.ID].first, w.seen[y.ID].first), cmp.Compare(x.Order, y.Order))
	})
	first := &activities[0]
	r := Report{Kind: "timeout", What: fmt.Sprintf("%v has not finished on %s after %v", constructOf(first), onDevice(first.Device), limit)}
	r.addSome(waits(activities), waitsShown, "")
	r.Fix = "if the work is only long, raise FERRY_TIMEOUT"
	if !fatal {
		r.Fix = "if the work is only long, raise FERRY_WARN_AFTER; set FERRY_TIMEOUT to end the program instead"
	}
	if first.Phase == offload.Launched {
		r.addArguments(first, blocksOf(first.Device.Scene()), false)
		r.Fix = "look for a loop that waits for the host or for another team; " + r.Fix
	}
	r.hint(constructOf(first))
	return r
}

// waits says what each thread and queue waits for, once for all that wait for the same.
func waits(activities []offload.Activity) (lines []string) {
	type wait struct {
		construct Construct
		device    *offload.Device
		phase     offload.Phase
		deferred  bool
	}
	var order []wait
	threads := map[wait][]int{}
	for i, a := range activities {
		key := wait{constructOf(&activities[i]), a.Device, a.Phase, a.Deferred}
		if threads[key] == nil {
			order = append(order, key)
		}
		threads[key] = append(threads[key], a.Thread)
	}
	lines = make([]string, len(order))
	for i, key := range order[:min(len(order), waitsShown+1)] {
		state := "is copying data, or waiting for earlier work"
		switch {
		case key.phase == offload.Launched:
			state = "has been launched"
		case key.phase == offload.Returning:
			state = "has ended and is copying data back"
		case key.construct.Kind == event.Target:
			state = "is not yet launched: it is copying data, or waiting for earlier work"
		}
		if key.deferred {
			lines[i] = fmt.Sprintf("a queue of %s holds %v, from %s, which %s", onDevice(key.device), key.construct, listThreads(threads[key]), state)
		} else {
			lines[i] = fmt.Sprintf("%s: waiting on %s for %v, which %s", listThreads(threads[key]), onDevice(key.device), key.construct, state)
		}
	}
	return lines
}

func listThreads(numbers []int) string {
	slices.Sort(numbers)
	if numbers = slices.Compact(numbers); len(numbers) == 1 {
		return "thread " + strconv.Itoa(numbers[0])
	}
	var runs []string
	for first, i := 0, 0; i < len(numbers); i++ {
		if i+1 < len(numbers) && numbers[i+1] == numbers[i]+1 {
			continue
		}
		run := strconv.Itoa(numbers[first])
		if i > first {
			run += "-" + strconv.Itoa(numbers[i])
		}
		runs, first = append(runs, run), i+1
	}
	return "threads " + strings.Join(runs, ", ")
}
