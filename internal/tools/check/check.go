// Package check finds mapping bugs in a running program. It wraps the isolated device and listens to the
// runtime's events.
//
// Each byte of device memory has a shadow byte, which gives its state: nothing (no mapping or allocation has
// it), unfilled (never written), stale (the host's copy has changed) or sound (safe to use). Images are
// instrumented to look at the shadow before each access. A sighting is their record of one instruction's
// accesses to bytes that are not sound.
//
// A block is the device memory of a mapping, an allocation or a global variable, and an access outside every
// live block is a stray. A mirror keeps the bytes of a mapping's last copy, which tell what either side has
// changed since. A hole is a run of unfilled bytes in a copy.
package check

import (
	"errors"
	"slices"
	"sync"
	"time"

	"ferry/internal/core/event"
	"ferry/internal/core/offload"
	"ferry/internal/device"
	"ferry/internal/device/cpu"
	"ferry/internal/device/isolated"
	"ferry/internal/tools/check/findings"
	"ferry/internal/tools/diagnose"
)

// Checker is the checks of one process.
type Checker struct {
	reporter
	runtime *offload.Runtime
	devices sync.Map // number to *checked
	steps   event.Local[step]
}

// New returns a checker that appends its findings to a log.
func New(log, rules string) (*Checker, error) {
	parsed, err := findings.ParseRules(rules)
	return &Checker{reporter: reporter{log: log, rules: parsed, told: map[any]bool{}}, steps: event.NewLocal[step]()}, err
}

// Kinds returns kinds with a checked device in the isolated one's place.
func (c *Checker) Kinds(kinds []device.Kind) []device.Kind {
	kinds = slices.Clone(kinds)
	for i := range kinds {
		if kinds[i].Name == isolated.Kind.Name {
			kinds[i].Find = c.find
		}
	}
	return kinds
}

// Watch starts checking a runtime that was made with Kinds.
func (c *Checker) Watch(r *offload.Runtime) {
	c.runtime = r
	event.Listen(c.listen)
}

func (c *Checker) find() ([]device.Device, error) {
	if !c.runtime.NeedsUnifiedMemory() {
		return []device.Device{newChecked(c)}, nil
	}
	c.started()
	c.publish(findings.Warning, findings.Finding{
		Kind: "unified-memory", Message: "the program requires unified_shared_memory, so it runs unchecked on the cpu device",
		Fix: "to check its map clauses, build it without that requirement",
	})
	return cpu.Kind.Find()
}

func (c *Checker) listen(e *event.Event) {
	found, is := c.devices.Load(e.Device)
	if !is || e.Kind == event.Revealed || e.Kind == event.Awaited || e.Kind == event.Settled || e.Kind == event.Started || e.Kind == event.DeviceOpened {
		return
	}
	d := found.(*checked)
	d.lock.Lock()
	defer d.lock.Unlock()
	switch e.Kind {
	case event.Loaded:
		d.declareGlobals(e.Module)
	case event.Unloaded:
		d.withdrawGlobals(e.Module)
	default:
		if e.Operation != nil {
			d.follow(c.steps.Of(e.Operation), e)
		}
	}
}

func (c *Checker) eachDevice(do func(*checked)) {
	for _, found := range c.devices.Range {
		d := found.(*checked)
		// A thread that crashed or hung in the checker must not keep the program from ending.
		if lockSoon(&d.lock) {
			do(d)
			d.lock.Unlock()
		}
	}
}

// Record logs one of the runtime's own reports, after what running kernels have been seen to do.
// Cause, if not nil, is the error that it explains.
func (c *Checker) Record(r diagnose.Report, severity string, cause error) {
	c.eachDevice((*checked).collect)
	f := findings.Finding{Kind: r.Kind, Severity: severity, Message: r.What, Details: r.Details, Fix: r.Fix}
	if failed, is := errors.AsType[*offload.ConstructError](cause); is {
		f.Construct = placeOf(construct{Kind: failed.Construct, Kernel: failed.Kernel, Site: failed.Site, Caller: failed.Caller})
	}
	if r.Kind == "no-device" { // its regions would run on the host, unchecked
		f.Severity = findings.Error
	}
	c.append(&f)
}

// Finish notes the leaks of a program that is exiting. It reports whether there was an error that
// the ferry command cannot learn of, as on another host of a job.
func (c *Checker) Finish() (untold bool) {
	c.eachDevice(func(d *checked) {
		d.collect()
		d.noteLeaks()
	})
	return c.untold.Load()
}

// step is what the checker remembers during one operation.
type step struct {
	construct
	last   event.Kind
	fresh  map[*mirror]bool // the mappings that the operation created
	named  []*block         // a kernel's arguments
	pieces []piece          // of its latest copy
	launch int              // its kernel's number
	start  time.Time
}

func (d *checked) follow(s *step, e *event.Event) {
	op := e.Operation
	switch e.Kind {
	case event.Begun:
		*s = step{construct: construct{Kind: op.Construct, Kernel: op.Kernel, Site: op.Plan.Site, Caller: op.Caller}, named: s.named[:0], pieces: s.pieces[:0]}
	case event.Mapped:
		d.mapped(s, e.Mapping, e.Routine)
	case event.Planned:
		d.planned(s, op)
		d.checkSections(s, &op.Plan)
	case event.Associated:
		d.associate(s, e.Mapping)
	case event.Disassociated:
		d.disassociate(e.Mapping)
	case event.Sending:
		d.sending(s, e.Segments)
	case event.Fetching:
		d.fetching(s, e.Segments)
	case event.Rewriting:
		d.rewriting(s, e.Moves)
	case event.Launching:
		d.launching(s, e.Launch)
	case event.Enqueued: // the device is immediate, so the work is done
		switch s.last {
		case event.Launching:
			d.landed(s)
		case event.Fetching:
			d.delivered(s)
		}
	case event.Unmapped:
		d.unmapped(s, e.Mapping, op.Failed)
	}
	s.last = e.Kind
}
