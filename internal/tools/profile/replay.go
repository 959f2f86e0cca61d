package profile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"ferry/internal/tools/profile/eventlog"
)

// replay is the reading of one process's log.
type replay struct {
	profile    *Profile
	process    *Process
	sites      map[uint64]*Line
	names      map[uint64]string
	devices    map[uint64]*deviceState
	operations map[uint64]*operation
	history    history
	alive      time.Duration // when the process was last known to live
}

// deviceState is a device at one point of the log.
type deviceState struct {
	*Device
	liveMemory
	queues map[uint64]*queue
	ahead  aheadModel
}

type queue struct {
	track     int32
	busyUntil time.Duration
}

// operation is a construct or routine between its Begin and its End.
type operation struct {
	line               *Line // nil once it has ended
	device             *deviceState
	thread             uint64
	begun              time.Duration
	totals             Totals
	deferred, launched bool
	handOver           eventlog.Record // its Launched record, if it has one
	registers          uint64
	work               []eventlog.Record
	moved              [eventlog.WorkKinds]moved
	largest            [eventlog.WorkKinds]uint64
	changes            int        // allocations and frees
	repeats            []*Finding // one for each of those that is a repeated allocation
}

// moved names the largest variable of a batch.
type moved struct {
	largest string
	others  bool
}

// Add reads the log of one process. Run is the command that it was part of, or nil.
func (p *Profile) Add(log io.Reader, run *Run) error {
	r := &replay{
		profile: p, sites: map[uint64]*Line{}, names: map[uint64]string{},
		devices: map[uint64]*deviceState{}, operations: map[uint64]*operation{},
	}
	err := eventlog.Read(log, r.visit)
	if r.process == nil {
		return err
	}
	isWhole := !errors.Is(err, eventlog.ErrDamaged) && !errors.Is(err, eventlog.ErrCut)
	if !isWhole {
		p.note("%s: %v; the profile ends there, after %s, and lacks the rest of the run", r.process.Name(), err, duration(r.process.ended-r.process.started))
		run, err = nil, nil
	}
	r.finish(run, isWhole)
	slices.SortFunc(r.process.Devices, func(x, y *Device) int { return cmp.Compare(x.Number, y.Number) })
	return err
}

func damaged(what string) error { return fmt.Errorf("%w: %s", eventlog.ErrDamaged, what) }

func (r *replay) visit(record *eventlog.Record) error {
	if (r.process == nil) != (record.Kind == eventlog.Process) {
		return damaged("it must describe one process, first")
	}
	switch record.Kind {
	case eventlog.Process:
		r.start(record)
	case eventlog.Device:
		d := r.device(record.Device)
		d.Kind, d.Name = printable(record.Text(0)), printable(record.Text(1))
	case eventlog.Site:
		r.sites[record.ID] = r.profile.lineOf(record)
	case eventlog.Name:
		r.names[record.ID] = printable(record.Text(0))
	case eventlog.Reach, eventlog.Reveal:
		r.device(record.Device).expose(record.Address, record.Kind == eventlog.Reveal)
	case eventlog.Start:
		r.addStart(record)
	case eventlog.Report:
		r.alive = max(r.alive, r.process.started+record.Time)
		r.profile.addReport(record)
	case eventlog.Alive:
		r.alive = max(r.alive, r.process.started+record.Time)
	case eventlog.Begin:
		return r.begin(record)
	case eventlog.Alloc, eventlog.Attach, eventlog.Free, eventlog.Send, eventlog.Fetch, eventlog.Launch, eventlog.Launched, eventlog.Work, eventlog.End:
		op := r.operations[record.Slot]
		if op == nil || op.line == nil || record.Kind == eventlog.Work && record.ID >= uint64(eventlog.WorkKinds) {
			return damaged("a step belongs to no operation")
		}
		r.step(op, record)
	}
	return nil
}

func (r *replay) start(record *eventlog.Record) {
	r.process = &Process{
		Rank: int(record.Count) - 1, PID: record.ID, Host: printable(record.Text(0)), Program: printable(record.Text(1)),
		started: record.Time, ended: record.Time, threads: map[uint64]int32{},
		ranks: int(min(record.Size, math.MaxInt32)), timedAll: record.Flags&eventlog.TimedAll != 0,
	}
	r.profile.Processes = append(r.profile.Processes, r.process)
	if record.Flags&eventlog.Hashed == 0 {
		r.profile.note("transfers were not hashed, so duplicate-transfer and round-trip were not looked for")
	}
}

func (r *replay) device(number uint64) *deviceState {
	d := r.devices[number]
	if d == nil {
		d = &deviceState{Device: &Device{Number: number}, queues: map[uint64]*queue{}}
		r.devices[number], r.process.Devices = d, append(r.process.Devices, d.Device)
	}
	return d
}

func (r *replay) begin(record *eventlog.Record) error {
	line := r.sites[record.ID]
	if line == nil {
		return damaged("an operation has no site")
	}
	op := r.operations[record.Slot]
	if op == nil {
		op = &operation{}
		r.operations[record.Slot] = op
	}
	*op = operation{
		line: line, device: r.device(record.Device), thread: record.Thread, begun: r.clock(record.Time),
		totals: Totals{Calls: 1}, deferred: record.Flags&eventlog.Deferred != 0, work: op.work[:0], repeats: op.repeats[:0],
	}
	return nil
}

// clock turns a time of the log into one that all processes share.
func (r *replay) clock(at time.Duration) time.Duration {
	at += r.process.started
	r.process.ended = max(r.process.ended, at)
	return at
}

func (r *replay) step(op *operation, record *eventlog.Record) {
	d := op.device
	switch record.Kind {
	case eventlog.Alloc:
		op.changes++
		d.grow(r.clock(record.Time), record.Size, op.line)
		d.allocate(record)
		r.judgeAllocation(op, record)
	case eventlog.Attach:
		d.attach(record.Host, record.Address)
	case eventlog.Free:
		op.changes++
		d.memory.change(r.clock(record.Time), -int64(record.Size))
		d.free(record.Address, r.reportUnused)
	case eventlog.Send:
		op.totals.Sent += record.Size
		t := r.transfer(op, eventlog.Sending, record)
		d.send(t, r.reportUnused)
	case eventlog.Fetch:
		op.totals.Fetched += record.Size
		r.transfer(op, eventlog.Fetching, record)
		d.fetch(record.Address)
	case eventlog.Launch:
		d.launches++
		op.launched, op.registers = true, record.Count
	case eventlog.Launched:
		op.handOver = *record
	case eventlog.Work:
		op.work = append(op.work, *record)
	case eventlog.End:
		r.end(op, record)
	}
}

func (r *replay) transfer(op *operation, direction eventlog.WorkKind, record *eventlog.Record) transfer {
	t := transfer{line: op.line, variable: r.names[record.ID], address: record.Address, size: record.Size}
	if m := &op.moved[direction]; t.variable != "" {
		m.others = m.others || m.largest != "" && m.largest != t.variable
		if t.size > op.largest[direction] {
			m.largest, op.largest[direction] = t.variable, t.size
		}
	}
	if record.Hash != 0 {
		r.judgeContent(t, direction, hostRange{op.device.Number, record.Host, record.Size, nil}, record.Hash)
	}
	return t
}

func (r *replay) end(op *operation, record *eventlog.Record) {
	ended, deferred := r.clock(record.Time), record.Flags&eventlog.Deferred != 0
	drawnAs := hostCall
	if record.Flags&eventlog.Failed != 0 {
		r.noteFailure(op)
		if !slices.ContainsFunc(op.work, func(work eventlog.Record) bool { return work.Flags&eventlog.Failed != 0 }) {
			drawnAs = unfinished
		}
	}
	for i := range op.work {
		r.addWork(op, &op.work[i], ended)
	}
	r.process.hashing += time.Duration(record.Count)
	overhead := record.Duration - time.Duration(record.Count)
	if !deferred {
		overhead -= op.totals.KernelTime() + op.totals.CopyTime()
	}
	op.totals.Launch = min(op.handOver.Duration, max(overhead, 0))
	op.totals.Overhead = max(overhead, 0) - op.totals.Launch
	op.device.ahead.follow(op, ended, time.Duration(record.Count))
	for _, finding := range op.repeats {
		finding.Saving += time.Duration(record.Size) / time.Duration(op.changes)
	}
	r.close(op, drawnAs, record.Duration)
}

func (r *replay) addWork(op *operation, work *eventlog.Record, ended time.Duration) {
	d, kind, t := op.device, eventlog.WorkKind(work.ID), &r.profile.timeline
	q := d.queues[work.Thread]
	if q == nil {
		q = &queue{track: t.newTrack(track{process: r.process, device: d.Device, number: uint64(len(d.queues))})}
		d.queues[work.Thread] = q
	}
	s := span{track: q.track, start: r.clock(work.Time), length: work.Duration, size: work.Size}
	if s.estimated = work.Flags&eventlog.Estimated != 0; s.estimated {
		// Its start is only when it was enqueued, perhaps behind other operations.
		s.start = max(s.start, min(q.busyUntil, ended))
		s.length = max(min(s.length, ended-s.start), 0)
		op.totals.estimated++
	}
	if kind == eventlog.Kernel {
		s.threads = uint32(work.Count)
		d.countKernel(op, work)
	}
	drawnAs := category(kind)
	if work.Flags&eventlog.Failed != 0 {
		drawnAs = unfinished
	}
	q.busyUntil = max(q.busyUntil, s.end())
	op.totals.work[kind] += s.length
	op.totals.laps++
	t.add(s, label{op.line, drawnAs, op.moved[kind]})
}

func (r *replay) close(op *operation, as category, length time.Duration) {
	t := &r.profile.timeline
	id, known := r.process.threads[op.thread]
	if !known {
		id = t.newTrack(track{process: r.process, number: op.thread})
		r.process.threads[op.thread] = id
	}
	t.add(span{track: id, start: op.begun, length: length, sent: op.totals.Sent, fetched: op.totals.Fetched}, label{line: op.line, category: as})
	op.line.add(&op.totals)
	r.process.add(&op.totals)
	op.line = nil
}
