package recorder

import (
	"math/bits"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	"ferry/internal/core/event"
	"ferry/internal/tools/profile/eventlog"
	"ferry/internal/tools/stopwatch"
)

// A pair of markers costs a GPU about as much as a short kernel does. So work that has proved short
// is timed now and then, and is otherwise taken to last as long as its like did.
const (
	alwaysTimed = 8                // the first laps of each gauge
	long        = time.Millisecond // always timed; the chance of a shorter lap falls with the square of its length
	rarest      = 512              // and never fewer than one in this many
	// surprise is how much longer than its estimates an operation must take to overrule them.
	surprise = time.Millisecond
)

// gauge follows the laps of one site that are of one kind, and within a quarter in size.
type gauge struct {
	timed atomic.Int64
	mean  atomic.Int64 // nanoseconds, weighted towards the latest
}

type gauges [eventlog.WorkKinds][4 * 64]gauge

// sizeClass goes by a size's magnitude and its next two bits. With wider classes, the first laps of a loop
// whose grid shrinks would stand for much shorter ones.
func sizeClass(size uint64) int {
	shift := max(bits.Len64(size)-3, 0)
	return 4*shift + int(size>>shift)
}

func (g *gauge) wantsTiming() bool {
	share := float64(g.mean.Load()) / float64(long)
	return g.timed.Load() < alwaysTimed || rand.Float64() < max(share*share, 1.0/rarest)
}

func (g *gauge) learn(duration time.Duration) {
	// The first lap also pays for the driver's own preparations, so the second replaces it.
	weight, mean := min(max(g.timed.Add(1)-1, 1), 8), g.mean.Load()
	g.mean.Store(mean + (int64(duration)-mean)/weight)
}

// doubt has the next laps timed. The host may only have been away, so its own figure is not learnt.
func (g *gauge) doubt() { g.timed.Store(min(g.timed.Load(), alwaysTimed/2)) }

// lap is what the log says of a lap beside its times.
type lap struct {
	kind        eventlog.WorkKind
	size, count uint64
	gauge       *gauge
}

func (r *recorder) startLap(op *operation, e *event.Event) {
	r.commit(op)
	var l lap
	for i := range e.Segments {
		l.size += uint64(e.Segments[i].Size)
	}
	for _, move := range e.Moves {
		l.size += uint64(move.Size)
	}
	amount := l.size
	switch e.Kind {
	case event.Launching:
		l.kind, l.size, l.count = eventlog.Kernel, volume(e.Launch.Teams), volume(e.Launch.Threads)
		amount = max(e.Launch.TripCount, l.size)
	case event.Fetching:
		l.kind = eventlog.Fetching
	case event.Rewriting:
		l.kind = eventlog.Rewriting
	}
	l.gauge = &op.site.gauges[l.kind][sizeClass(amount)]
	op.laps = append(op.laps, l)
	switch {
	case op.immediate:
		op.watch.Start(e, stopwatch.HostClock)
	case r.TimeAll || l.gauge.wantsTiming():
		op.watch.Start(e, stopwatch.Markers)
	default:
		op.watch.Start(e, stopwatch.Untimed)
	}
	op.handOver.announced(&op.watch.Laps[len(op.laps)-1])
}

// volume counts a grid's teams or a team's threads. A CPU device may leave sides at 0.
func volume(sides [3]uint32) uint64 {
	return uint64(sides[0]) * uint64(max(sides[1], 1)) * uint64(max(sides[2], 1))
}

func (r *recorder) addWork(op *operation, e *event.Event, ended time.Duration) {
	if len(op.laps) == 0 {
		return
	}
	op.watch.Read(e.Operation)
	broken := -1
	if e.Operation.Failed {
		broken = op.breakOff(ended)
	} else if !op.immediate {
		op.estimate(ended, e.Operation.Pace == event.Waited)
	}
	op.watch.Chain(op.begun, ended)
	for i, l := range op.laps {
		timed := &op.watch.Laps[i]
		record := eventlog.Record{
			Kind: eventlog.Work, ID: uint64(l.kind), Thread: r.catalog.queue(&op.known, timed.Queue),
			Time: timed.Start, Duration: timed.Duration, Size: l.size, Count: l.count,
		}
		switch {
		case i == broken:
			record.Flags = eventlog.Failed
		case timed.Method == stopwatch.Untimed:
			record.Flags = eventlog.Estimated
		case timed.Tight:
			record.Flags = eventlog.Tight
		}
		op.add(record)
	}
}

// breakOff ends a failed operation's laps with the one that did not finish, and returns its index or -1.
// A GPU tells of a fault late, so a kernel is blamed before the copies around it.
func (op *operation) breakOff(ended time.Duration) int {
	if op.complete == len(op.laps) {
		return -1
	}
	broken := len(op.laps) - 1
	if at := slices.IndexFunc(op.laps, func(l lap) bool { return l.kind == eventlog.Kernel }); at >= op.complete {
		broken = at
	}
	op.laps, op.watch.Laps = op.laps[:broken+1], op.watch.Laps[:broken+1]
	if last := &op.watch.Laps[broken]; last.Method != stopwatch.HostClock {
		last.Duration = ended - last.Start
	}
	return broken
}

// estimate gives each untimed lap a duration. Together the laps cannot have outlasted the operation,
// and if its thread waited much longer than that, a guess was too short.
func (op *operation) estimate(ended time.Duration, waited bool) {
	laps := op.watch.Laps
	room := ended - op.handOver.began
	var guessed time.Duration
	suspect := -1
	for i := range laps {
		if laps[i].Method != stopwatch.Untimed {
			op.laps[i].gauge.learn(laps[i].Duration)
			room -= laps[i].Duration
			continue
		}
		laps[i].Duration = time.Duration(op.laps[i].gauge.mean.Load())
		guessed += laps[i].Duration
		if suspect < 0 || laps[i].Kind == event.Launching {
			suspect = i // a copy's time follows its size, but a kernel's can follow its data
		}
	}
	switch {
	case suspect < 0:
	case waited && room-op.own-guessed > surprise:
		laps[suspect].Duration += room - op.own - guessed
		op.laps[suspect].gauge.doubt()
	case guessed > max(room, 0):
		for i := range laps {
			if laps[i].Method == stopwatch.Untimed {
				laps[i].Duration = time.Duration(float64(laps[i].Duration) * float64(max(room, 0)) / float64(guessed))
			}
		}
	}
}
