package check

import (
	"fmt"
	"path/filepath"
	"strings"

	"ferry/internal/core/addr"
	"ferry/internal/core/event"
	"ferry/internal/core/request"
	"ferry/internal/tools/check/findings"
	"ferry/internal/tools/check/hostwatch"
	"ferry/internal/tools/debuginfo"
	"ferry/internal/tools/diagnose"
)

// hostAccess returns the user's own line among a sighting's frames, unless that access has been told.
func (d *checked) hostAccess(kind string, s *hostwatch.Sighting, by construct, b *block) (a access, isNew bool) {
	var sum uintptr
	for _, frame := range s.Frames {
		sum = 31*sum + uintptr(frame)
	}
	if !d.checker.isNew(keyOf(kind, by, b, sum)) {
		return a, false
	}
	a = access{by: by, writes: s.Writes, code: debuginfo.Call(s.Frames[0])}
	for _, frame := range s.Frames {
		if at := debuginfo.Call(frame); at.File != "" && !at.IsSystem() && !strings.HasPrefix(filepath.Base(at.Object), "libferry.") { // Ferry starts parallel regions
			a.code = at
			break
		}
	}
	return a, true
}

func (d *checked) tellHostRead(s *hostwatch.Sighting, r *result, address addr.Host) {
	by := r.changerOf(address)
	if a, isNew := d.hostAccess(findings.StaleData, s, by.construct, r.block); isNew {
		d.tellMissedResult("host code at "+a.code.String(), a, r, r.block.part(r.mirror.Translate(address)))
	}
}

// tellMissedResult reports a read of bytes that lack a kernel's result. The access is by that kernel's construct.
func (d *checked) tellMissedResult(reader string, a access, r *result, part string) {
	b := r.block
	d.unusedIn(b, a.by).isRead = true
	f := findings.Finding{
		Kind:    findings.LostWrite,
		Message: fmt.Sprintf("%v changed %s, which was dropped without a copy back", a.by, part),
		Details: []string{reader + " then read the host's old value"},
		Fix:     b.clause("map %s with tofrom or from"),
	}
	if b.freedBy != a.by {
		f.Details = append(f.Details, b.ending())
	}
	if r.isAlive {
		f = findings.Finding{
			Kind:    findings.StaleData,
			Message: fmt.Sprintf("%s read %s, which %v changed after its last copy to the host", reader, part, a.by),
			Fix:     b.clause("add `target update from(%s)` before the read"),
		}
	}
	f.Access = findings.At(a.code.Location)
	d.tell(f, "device", access{by: a.by}, b)
}

func (d *checked) tellOutdatedRead(a access, b *block) {
	switch from := b.outdated; {
	case from == nil:
	case from.result == nil:
		d.tellUnordered(a, b, from.action, access{writes: true})
	case from.action.Kernel != a.by.Kernel: // a kernel that is run again on its first input has lost nothing
		reader := a.by.String()
		a.by = from.action.construct
		from.result.device.tellMissedResult(reader, a, from.result, b.part(a.address))
	}
}

func (a *action) isOpenACC() bool { return a.Site&request.OpenACC != 0 }

// waitFor returns the directive that waits for a pending action.
func waitFor(a *action) string {
	const firstDefault = 1 << 30 // the queue of an async clause with no number
	switch name := a.lane.name; {
	case !name.IsNamed:
		return "`taskwait`"
	case name.Number == firstDefault:
		return "`acc wait`"
	default:
		return fmt.Sprintf("`acc wait(%d)`", name.Number)
	}
}

func (d *checked) tellEarlyAccess(s *hostwatch.Sighting, by *action, copied *hostCopy, address addr.Host) {
	a, isNew := d.hostAccess(findings.MissingWait, s, by.construct, copied.block)
	if !isNew {
		return
	}
	direction := "to the device"
	if copied.isFetch {
		direction = "back"
	}
	d.tell(findings.Finding{
		Kind: findings.MissingWait, Access: findings.At(a.code.Location),
		Message: fmt.Sprintf("host code at %v %s %s, which %s may still be copying %s",
			a.code, a.verb(), copied.block.part(copied.translate(address)), by.Directive(), direction),
		Fix: fmt.Sprintf("add %s before the access", waitFor(by)),
	}, "host", access{by: by.construct}, copied.block)
}

func (d *checked) tellPastHostBlock(s *step, b *block, excess uintptr) {
	if !d.checker.isNew(keyOf(findings.OutOfBounds, s.construct, b, 1)) {
		return
	}
	what, fix := b.String(), "shorten the section, or allocate more; a section's length is in elements, and malloc's size in bytes"
	if s.Kind == event.Routine {
		what, fix = "a range", "copy less, or allocate more"
	}
	d.tell(findings.Finding{
		Kind:    findings.OutOfBounds,
		Message: fmt.Sprintf("%s copied %s, which ends %s past the block that the host allocated for it", s.Directive(), what, diagnose.Bytes(excess)),
		Fix:     fix,
	}, "host", access{by: s.construct}, b)
}
