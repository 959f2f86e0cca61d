package recorder

import (
	"time"

	"ferry/internal/core/event"
	"ferry/internal/tools/profile/eventlog"
	"ferry/internal/tools/stopwatch"
)

// handOver follows, by the host's clock, how an operation gives its work to a GPU and gets it back.
type handOver struct {
	began     time.Duration // when its first lap was announced
	launching time.Duration // when its kernel was, or 0
	call      time.Duration // what launching that kernel took
	cost      time.Duration // and what timing it added
	queued    time.Duration // when all was in the queue
	done      time.Duration // when the kernel was seen to have ended, or 0
	laps      int           // those that had ended with it
}

func (h *handOver) announced(lap *stopwatch.Lap) {
	if h.began == 0 {
		h.began = lap.Start
	}
	if lap.Kind == event.Launching {
		h.launching = lap.Start
	}
}

func (h *handOver) enqueued(lap *stopwatch.Lap, now time.Duration) {
	if lap.Kind == event.Launching {
		h.call, h.cost = now-h.launching-lap.Cost, lap.Cost
	}
	if h.done == 0 {
		h.queued = now
	}
}

func (h *handOver) awaited(laps int) {
	if h.done == 0 {
		h.done, h.laps = stopwatch.Now(), laps
	}
}

// addHandOver records what an operation's kernel cost beside its own time. A thread that does not wait
// pays only for the driver's call.
func (op *operation) addHandOver(of *event.Operation) {
	h, record := &op.handOver, eventlog.Record{Kind: eventlog.Launched}
	switch {
	case h.launching == 0 || of.Pace == event.Background:
		return
	case of.Pace == event.Queued:
		record.Duration = h.call
	default:
		record.Duration, record.Count = h.done-h.began-h.cost, uint64(h.done-h.queued)
		for i := range h.laps {
			record.Duration -= op.watch.Laps[i].Duration
		}
		if of.Unnoticed {
			record.Flags = eventlog.Unnoticed
		}
	}
	record.Duration = max(record.Duration, 0)
	op.add(record)
}
