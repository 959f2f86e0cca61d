// Package info prints what LIBOMPTARGET_INFO asks for.
package info

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"sync/atomic"

	"ferry/internal/core/event"
	"ferry/internal/core/mapping"
	"ferry/internal/core/offload"
	"ferry/internal/core/request"
	"ferry/internal/tools/debuginfo"
)

// The bits of LIBOMPTARGET_INFO.
const (
	Arguments = 1 << iota
	AlreadyPresent
	TableOnFailure
	TableChanges
	Launches
	Transfers
	NotPresent
)

var (
	level  atomic.Uint32
	listen = sync.OnceFunc(func() { event.Listen(log) })
)

// SetLevel chooses what is printed from now on.
func SetLevel(bits uint32) {
	if level.Store(bits); bits != 0 {
		listen()
	}
}

// Wants reports whether any of bits is chosen.
func Wants(bits uint32) bool { return level.Load()&bits != 0 }

func nameOf(name request.Name) string {
	return cmp.Or(debuginfo.VariableOf(name).Expression, "(no name without -g)")
}

func log(e *event.Event) {
	var text strings.Builder // one write keeps an event's lines together
	say := func(format string, values ...any) {
		fmt.Fprintf(&text, "ferry: info: device %d: %v at %v: %s\n",
			e.Device, e.Operation.Construct, debuginfo.Locate(e.Operation.Plan.Site), fmt.Sprintf(format, values...))
	}
	switch {
	case e.Kind == event.Begun && Wants(Arguments):
		for _, item := range e.Operation.Plan.Items {
			say("%s(%s), %d bytes", clauseOf(item.Type), nameOf(item.Name), item.Size)
		}
	case (e.Kind == event.Mapped || e.Kind == event.Unmapped) && Wants(TableChanges):
		verb := map[event.Kind]string{event.Mapped: "mapped", event.Unmapped: "unmapped"}[e.Kind]
		say("%s %s, %d bytes, host %v, device %v", verb, nameOf(e.Mapping.Name), e.Mapping.Size(), e.Mapping.Begin, e.Mapping.Device)
	case (e.Kind == event.Sending || e.Kind == event.Fetching) && Wants(Transfers):
		direction := map[event.Kind]string{event.Sending: "to", event.Fetching: "from"}[e.Kind]
		for _, s := range e.Segments {
			say("copying %s %s the device, %d bytes, host %v, device %v", nameOf(s.Name), direction, s.Size, s.Host, s.Device)
		}
	case e.Kind == event.Launching:
		logLaunch(e, say)
	}
	_, _ = os.Stderr.WriteString(text.String())
}

func logLaunch(e *event.Event, say func(string, ...any)) {
	plan := &e.Operation.Plan
	created := map[*mapping.Mapping]bool{}
	for _, m := range plan.Fresh {
		created[m] = true
	}
	for i, item := range plan.Items {
		switch m := plan.Mapping(i); {
		case item.Type.Has(request.Literal | request.Attach):
		case m == nil && Wants(NotPresent):
			say("%s, host %v, is not on the device", nameOf(item.Name), item.Begin)
		case m != nil && !created[m] && Wants(AlreadyPresent):
			say("%s is already present, host %v, device %v", nameOf(item.Name), item.Begin, m.Translate(item.Begin))
		}
	}
	if Wants(Launches) {
		say("launching %s with %d teams of %d threads", e.Operation.Kernel, e.Launch.Teams[0], e.Launch.Threads[0])
	}
}

func clauseOf(t request.MapType) string {
	switch {
	case t.Has(request.Attach):
		return "attach"
	case t.Has(request.Literal | request.Private):
		return "firstprivate"
	case t.Has(request.Delete):
		return "delete"
	}
	return [...]string{"alloc", "to", "from", "tofrom"}[t&(request.To|request.From)]
}

// WriteTable lists a device's mappings.
func WriteTable(w io.Writer, d *offload.Device) {
	all := d.Table.Snapshot()
	fmt.Fprintf(w, "ferry: info: device %d has %d mappings\n", d.Number, len(all))
	for _, m := range all {
		counts := fmt.Sprintf("dynamic count %d, hold count %d, mapped at %v", m.Dynamic, m.Held, debuginfo.Locate(m.Site))
		name := nameOf(m.Name)
		if m.Lifetime == mapping.Declared || m.Lifetime == mapping.Associated {
			name, counts = "a variable", "declared or associated"
		}
		fmt.Fprintf(w, "  %s: %d bytes, host %v, device %v, %s\n", name, m.Size(), m.Begin, m.Device, counts)
	}
}

// WriteDevice describes a device.
func WriteDevice(w io.Writer, d *offload.Device) {
	fmt.Fprintf(w, "device %d: %s %s (%s), %d MiB, %s\n", d.Number, d.Info.Kind, d.Info.Arch, d.Info.Name, d.Info.Memory>>20, d.Info.UID)
}
