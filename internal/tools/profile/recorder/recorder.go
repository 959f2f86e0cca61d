// Package recorder is the part of the profiler that runs in the program: it turns the runtime's
// events into a log. All analysis is left to the ferry command.
//
// Timing every kernel and copy (a lap, in package stopwatch) would slow the short ones. So a gauge keeps the
// mean time of similar laps at one site, and stands in for those that are not timed.
package recorder

import (
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"ferry/internal/core/event"
	"ferry/internal/core/memory"
	"ferry/internal/core/request"
	"ferry/internal/device"
	"ferry/internal/host/rescue"
	"ferry/internal/host/settings"
	"ferry/internal/tools/profile/eventlog"
	"ferry/internal/tools/stopwatch"
)

type recorder struct {
	settings.Profile
	warn       func(error)
	log        *eventlog.Writer
	operations event.Local[operation]
	slots      atomic.Uint64
	immediate  sync.Map // the numbers of the devices whose work is complete on return
	catalog    catalog
}

// operation is what the recorder keeps for one of the runtime's operations.
type operation struct {
	slot    uint64
	known   entries // the part of the catalog that this operation has needed
	site    *site
	encoded []byte

	watch     stopwatch.Watch
	laps      []lap // beside the watch's
	fetching  []memory.Segment
	immediate bool

	begun, submitted time.Duration
	freeing          time.Duration // when its first mapping ended, or 0
	mapping, own     time.Duration // what it spent on the table and the pool, and in the recorder
	launched         bool
	complete         int // how many of its laps the device has finished
	handOver         handOver
}

// record writes every event from now on to log. Rank is -1 outside a parallel job, and ranks is 0 if unknown.
func record(log *eventlog.Writer, chosen settings.Profile, rank, ranks int, warn func(error)) *recorder {
	r := &recorder{Profile: chosen, warn: warn, log: log, operations: event.NewLocal[operation]()}
	r.catalog.write = r.writeOne
	// A profile is of use without either name.
	host, _ := os.Hostname()
	r.catalog.program, _ = os.Executable()
	process := eventlog.Record{
		Kind: eventlog.Process, ID: uint64(os.Getpid()), Count: uint64(rank + 1), Size: uint64(ranks),
		Time: time.Duration(stopwatch.Epoch.UnixNano()), Texts: []string{host, r.catalog.program},
	}
	if r.Hash {
		process.Flags = eventlog.Hashed
	}
	if r.TimeAll {
		process.Flags |= eventlog.TimedAll
	}
	r.writeOne(process)
	event.Listen(r.hear)
	rescue.Go(r.showLife)
	return r
}

// pulse is how closely a log tells the length of a hang that ends with SIGKILL.
const pulse = 250 * time.Millisecond

func (r *recorder) showLife() {
	for range time.Tick(pulse) {
		r.writeOne(eventlog.Record{Kind: eventlog.Alive, Time: stopwatch.Now()})
	}
}

func (r *recorder) writeOne(record eventlog.Record) {
	var room [32]byte
	r.write(eventlog.Append(room[:0], &record))
}

func (r *recorder) write(encoded []byte) {
	if err := r.log.Write(encoded); err != nil {
		r.warn(fmt.Errorf("the profile ends here, and the program goes on: %w", err))
	}
}

var startSteps = [...]eventlog.StartStep{event.Finding: eventlog.Finding, event.Opening: eventlog.Opening, event.Loading: eventlog.Loading}

func (r *recorder) hear(e *event.Event) {
	switch {
	case e.Operation != nil:
		r.follow(r.operations.Of(e.Operation), e)
	case e.Kind == event.DeviceOpened:
		if e.Info.Immediate {
			r.immediate.Store(e.Device, nil)
		}
		r.writeOne(eventlog.Record{Kind: eventlog.Device, Device: uint64(e.Device), Texts: []string{e.Info.Kind, e.Info.Name}})
	case e.Kind == event.Started:
		r.writeOne(eventlog.Record{Kind: eventlog.Start, Device: uint64(e.Device), ID: uint64(startSteps[e.Step]), Duration: e.Took})
	case e.Kind == event.Revealed:
		r.writeOne(eventlog.Record{Kind: eventlog.Reveal, Device: uint64(e.Device), Address: uint64(e.Mapping.Device)})
	case e.Kind == event.Unloaded:
		r.catalog.forgetAddresses()
	}
}

// commit puts an operation's records in the log, which all threads share. It is needed before work
// that can crash or hang, and before another thread can use or replace a mapping.
func (r *recorder) commit(op *operation) {
	if len(op.encoded) > 0 {
		r.write(op.encoded)
		op.encoded = op.encoded[:0]
	}
}

func (op *operation) add(record eventlog.Record) {
	record.Slot = op.slot
	op.encoded = eventlog.Append(op.encoded, &record)
}

func (r *recorder) follow(op *operation, e *event.Event) {
	switch e.Kind {
	case event.Begun:
		r.begin(op, e)
	case event.Mapped:
		m := e.Mapping
		op.add(eventlog.Record{
			Kind: eventlog.Alloc, ID: r.catalog.name(&op.known, m.Name),
			Host: uint64(m.Begin), Address: uint64(m.Device), Size: uint64(m.Size()), Time: stopwatch.Now(),
		})
	case event.Planned:
		op.mapping = op.noteProgress(e) - op.begun
		if construct := e.Operation.Construct; construct == event.Target || construct == event.EnterData {
			op.addReaches(e)
		}
		if len(e.Operation.Plan.Fresh) > 0 {
			r.commit(op)
		}
	case event.Sending:
		r.addTransfers(op, eventlog.Send, e.Segments)
		r.startLap(op, e)
	case event.Launching:
		record := eventlog.Record{Kind: eventlog.Launch}
		if kernel, knows := e.Launch.Kernel.(device.RegisterUser); knows {
			record.Count = uint64(kernel.Registers())
		}
		op.add(record)
		r.startLap(op, e)
	case event.Fetching:
		op.fetching = append(op.fetching, e.Segments...)
		r.startLap(op, e)
	case event.Rewriting:
		r.startLap(op, e)
	case event.Enqueued:
		op.watch.Stop()
		last := &op.watch.Laps[len(op.laps)-1]
		op.handOver.enqueued(last, op.noteProgress(e))
		if op.launched = op.launched || last.Kind == event.Launching; e.Operation.Pace != event.Background {
			op.own += last.Cost
		}
	case event.Awaited:
		op.complete = len(op.laps)
		op.handOver.awaited(op.complete)
	case event.Settled:
		r.addTransfers(op, eventlog.Fetch, op.fetching)
		op.fetching = op.fetching[:0]
	case event.Unmapped:
		now := stopwatch.Now()
		if op.freeing == 0 {
			op.freeing = now
		}
		op.add(eventlog.Record{Kind: eventlog.Free, Address: uint64(e.Mapping.Device), Size: uint64(e.Mapping.Size()), Time: now})
		r.commit(op)
	case event.Ended:
		r.end(op, e)
		r.commit(op)
	}
}

func (r *recorder) begin(op *operation, e *event.Event) {
	if op.slot == 0 {
		op.slot = r.slots.Add(1)
	}
	op.site = r.catalog.site(&op.known, e.Operation)
	_, op.immediate = r.immediate.Load(e.Device)
	op.watch.Reset()
	op.laps, op.fetching, op.launched = op.laps[:0], op.fetching[:0], false
	op.complete, op.handOver = 0, handOver{}
	op.begun = stopwatch.Now()
	op.submitted, op.freeing, op.mapping, op.own = op.begun, 0, 0, 0
	record := eventlog.Record{Kind: eventlog.Begin, ID: op.site.id, Thread: uint64(e.Operation.Thread), Device: uint64(e.Device), Time: op.begun}
	if e.Operation.Pace != event.Waited {
		record.Flags = eventlog.Deferred
	}
	op.add(record)
}

// noteProgress returns the time, and keeps it if the thread that began the operation is still at it.
func (op *operation) noteProgress(e *event.Event) time.Duration {
	now := stopwatch.Now()
	if e.Operation.Pace != event.Background && !op.launched {
		op.submitted = now
	}
	return now
}

// addReaches records the mappings whose addresses the construct gives to a kernel or to the program.
func (op *operation) addReaches(e *event.Event) {
	plan := &e.Operation.Plan
	for holder, pointee := range plan.Attachments {
		op.add(eventlog.Record{Kind: eventlog.Attach, Host: uint64(holder.Device), Address: uint64(pointee.Device)})
	}
	var last eventlog.Record
	for i := range plan.Items {
		m, itemType := plan.Mapping(i), plan.Items[i].Type
		record := eventlog.Record{Kind: eventlog.Reach, Device: uint64(e.Device)}
		switch {
		case m == nil:
			continue
		case itemType.Has(request.ReturnParameter):
			record.Kind = eventlog.Reveal
		case !plan.Kernel || !itemType.Has(request.KernelParameter|request.PointerAndObject) && itemType.Parent() < 0:
			continue
		}
		if record.Address = uint64(m.Device); record.Address != last.Address || record.Kind != last.Kind {
			op.encoded, last = eventlog.Append(op.encoded, &record), record
		}
	}
}

func (r *recorder) addTransfers(op *operation, kind eventlog.Kind, segments []memory.Segment) {
	if len(segments) == 0 {
		return
	}
	started := stopwatch.Now()
	for i := range segments {
		s := &segments[i]
		record := eventlog.Record{Kind: kind, ID: r.catalog.name(&op.known, s.Name), Host: uint64(s.Host), Address: uint64(s.Device), Size: uint64(s.Size)}
		if r.Hash && s.Size > eventlog.ScalarBytes {
			record.Hash = hash(s.Host.Bytes(s.Size))
		}
		op.add(record)
	}
	op.own += stopwatch.Now() - started
}

func (r *recorder) end(op *operation, e *event.Event) {
	ended := stopwatch.Now()
	if op.freeing != 0 {
		op.mapping += ended - op.freeing
	}
	record := eventlog.Record{Kind: eventlog.End, Time: ended, Duration: ended - op.begun, Size: uint64(op.mapping), Count: uint64(op.own)}
	if e.Operation.Pace != event.Waited {
		record.Duration, record.Flags = op.submitted-op.begun, eventlog.Deferred
	}
	r.addWork(op, e, ended)
	if e.Operation.Failed {
		record.Flags |= eventlog.Failed
	} else if !op.immediate {
		op.addHandOver(e.Operation)
	}
	op.add(record)
}
