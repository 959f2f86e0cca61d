package diagnose

import (
	"cmp"
	"fmt"
	"math"
	"strconv"

	"ferry/internal/core/addr"
	"ferry/internal/core/event"
	"ferry/internal/core/mapping"
	"ferry/internal/core/offload"
	"ferry/internal/core/request"
	"ferry/internal/tools/debuginfo"
)

// DebugHint is the line for a program that was built without -g.
const DebugHint = "build with -g to get names and lines"

// flangFile is what flang writes for the file of every construct.
const flangFile = "FIRModule"

// Construct is an operation, as far as it takes to name it.
type Construct struct {
	Kind   event.Construct
	Kernel string
	Site   request.Site
	Caller addr.Host
}

func constructOf(a *offload.Activity) Construct {
	return Construct{a.Construct, a.Kernel, a.Site, a.Caller}
}

// String returns such as "the kernel at solver.c:13 in step".
func (c Construct) String() string {
	switch c.Kind {
	case event.Target:
		return c.as("kernel")
	case event.Routine:
		return c.as("call")
	case event.Update:
		return c.as("update")
	}
	return c.as("data construct")
}

// Directive names the construct where its clauses are at fault, and not its code.
func (c Construct) Directive() string {
	if c.Kind == event.Target {
		return c.as("target construct")
	}
	return c.String()
}

// Location returns where the construct is in the source.
func (c Construct) Location() debuginfo.Location {
	at := debuginfo.Locate(c.Site)
	if at.File == flangFile {
		at.File = cmp.Or(debuginfo.Call(c.Caller).File, at.File)
	}
	return at
}

func (c Construct) as(noun string) string {
	at := c.Location()
	_, line, isKernel := debuginfo.ParseKernel(c.Kernel)
	switch {
	case at.File != "" && c.Kernel != "":
		return fmt.Sprintf("the %s at %v in %s", noun, at, debuginfo.Demangle(c.Kernel))
	case at.File != "":
		return fmt.Sprintf("the %s at %v", noun, at)
	case isKernel:
		return fmt.Sprintf("the %s at line %d in %s", noun, line, debuginfo.Demangle(c.Kernel))
	case c.Kernel != "":
		return fmt.Sprintf("the %s %s", noun, debuginfo.Demangle(c.Kernel))
	case c.Caller != 0:
		return fmt.Sprintf("the %s at %v", noun, debuginfo.Call(c.Caller))
	}
	return "a " + noun
}

// hint adds what -g would give, to a report on a construct that was compiled without it.
func (r *Report) hint(c Construct) {
	if debuginfo.Locate(c.Site).File == "" && (c.Caller == 0 || debuginfo.Call(c.Caller).File == "") {
		r.add(DebugHint)
	}
}

func onDevice(d *offload.Device) string {
	if d == nil {
		return "the device"
	}
	return "device " + strconv.Itoa(d.Number)
}

// knownName returns an item's name, or "" if neither clang nor the symbol table has one.
func knownName(name request.Name, begin addr.Host) string {
	if expression := debuginfo.VariableOf(name).Expression; expression != "" {
		return expression
	}
	return debuginfo.Global(begin)
}

func nameOf(name request.Name, begin addr.Host) string {
	return cmp.Or(knownName(name, begin), "the variable at "+begin.String())
}

// provenance returns such as "mapped at solver.c:9".
func provenance(m *mapping.Mapping) string {
	at := debuginfo.Locate(m.Site)
	if at.File == flangFile {
		at.File = cmp.Or(debuginfo.VariableOf(m.Name).Declared.File, at.File)
	}
	switch {
	case at.File != "":
		return "mapped at " + at.String()
	case m.Site.Address() == 0 && m.Slab == nil && m.Device != 0:
		return "declared on the device or associated with its memory"
	case m.Site.Address() != 0 && !debuginfo.IsLoaded(m.Site.Address()):
		return "mapped by a library that has since been unloaded"
	}
	return "mapped at an unknown line"
}

// Bytes returns such as "400 bytes" or "1.5 MiB".
func Bytes[N ~uintptr | ~int64](count N) string {
	if count == 1 {
		return "1 byte"
	}
	if count < 100_000 {
		return fmt.Sprintf("%d bytes", int64(count))
	}
	unit := min(math.Ilogb(float64(count))/10, 6)
	return fmt.Sprintf("%.1f %ciB", math.Ldexp(float64(count), -10*unit), "KMGTPE"[unit-1])
}

func hostRange(begin, end addr.Host) string {
	return fmt.Sprintf("%s, from %v to %v", Bytes(end-begin), begin, end)
}
