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
//
// The worker also finds races, and lists the bytes that each kernel writes. The host's copies of those get marks,
// which package hostwatch sees the host's code meet. Every operation runs at once, but an action that the program
// has not waited for stays pending, and order.go says which others it may overlap.
package check

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"ferry/internal/core/addr"
	"ferry/internal/core/event"
	"ferry/internal/core/offload"
	"ferry/internal/device"
	"ferry/internal/device/cpu"
	"ferry/internal/device/isolated"
	"ferry/internal/host/loader"
	"ferry/internal/tools/check/findings"
	"ferry/internal/tools/check/hostwatch"
	"ferry/internal/tools/diagnose"
)

// Checker is the checks of one process.
type Checker struct {
	reporter
	runtime *offload.Runtime
	devices sync.Map // number to *checked
	steps   event.Local[step]

	findsRaces, watchesHost bool

	state   sync.Mutex // guards all below, the devices, and their shadows against the runtime's other threads
	order   order
	dropped dropped
}

// Options is what the ferry command and the settings ask of a checker.
type Options struct {
	Log, Rules string
	Skipped    []string
}

// New returns a checker that appends its findings to a log.
func New(o Options) (*Checker, error) {
	rules, err := findings.ParseRules(o.Rules)
	c := &Checker{
		reporter: reporter{log: o.Log, rules: rules, told: map[any]bool{}}, steps: event.NewLocal[step](),
		findsRaces: !slices.Contains(o.Skipped, findings.Races), watchesHost: !slices.Contains(o.Skipped, findings.HostAccesses),
	}
	c.order.completed = releaseCopies
	return c, cmp.Or(err, hostwatch.Start())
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
	c.runtime, hostwatch.Tasks = r, tasks{c}
	event.Listen(c.listen)
}

// WatchHost starts watching the host code of a file that has device code, and of those loaded before it.
func (c *Checker) WatchHost(file loader.Object) {
	if !c.watchesHost {
		return
	}
	if err := hostwatch.Adopt(file); err != nil {
		c.publish(findings.Warning, findings.Finding{
			Kind: "unchecked", Message: fmt.Sprintf("the host code of %s runs unchecked: %v", cmp.Or(file.Path, offload.ProgramPath), err),
			Details: []string{"its reads of stale data, its lost writes and its missing waits will not be found"},
		})
	}
}

// Crashed reports what the program did before it crashed, and returns the instruction as its file has it.
func (c *Checker) Crashed(instruction addr.Host) addr.Host {
	c.eachDevice((*checked).collect)
	return hostwatch.Original(instruction)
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
	c.state.Lock()
	defer c.state.Unlock()
	c.collectHost() // before anything changes what the sightings mean
	switch e.Kind {
	case event.Joined:
		c.order.join(e.Device, e.Join)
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
	// A thread that crashed or hung in the checker must not keep the program from ending.
	if !lockSoon(&c.state) {
		return
	}
	defer c.state.Unlock()
	c.collectHost()
	for _, found := range c.devices.Range {
		do(found.(*checked))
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
		d.tellUnused()
		d.noteLeaks()
	})
	return c.untold.Load()
}

// step is what the checker remembers during one operation.
type step struct {
	construct
	last      event.Kind
	fresh     map[*mirror]bool // the mappings that the operation created
	named     []*block         // a kernel's arguments
	pieces    []piece          // of its latest copy
	start     time.Time
	lane      event.Lane
	noWait    bool
	action    *action // once it has used the device
	unordered []uint32
}

func (d *checked) follow(s *step, e *event.Event) {
	op := e.Operation
	switch e.Kind {
	case event.Begun:
		*s = step{construct: construct{Kind: op.Construct, Kernel: op.Kernel, Site: op.Plan.Site, Caller: op.Caller}, named: s.named[:0], pieces: s.pieces[:0], lane: op.Lane, noWait: op.NoWait}
	case event.Mapped:
		d.mapped(s, e.Mapping, e.Routine)
	case event.Planned:
		d.planned(s, op)
		d.checkSections(s, &op.Plan)
		d.checkAccumulators(s, op)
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
		e.Queue.(*queue).next = d.describe(s)
	case event.Enqueued: // the device is immediate, so the work is done
		switch s.last {
		case event.Launching:
			d.landed(s)
		case event.Fetching:
			d.delivered(s)
		}
	case event.Unmapped:
		d.markResults()
		d.unmapped(s, e.Mapping, op.Failed)
	case event.Ended:
		d.markResults()
		d.noteConsumed(s)
	}
	s.last = e.Kind
}
