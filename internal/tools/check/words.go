package check

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"ferry/internal/core/addr"
	"ferry/internal/core/mapping"
	"ferry/internal/tools/check/findings"
	"ferry/internal/tools/debuginfo"
	"ferry/internal/tools/diagnose"
)

type construct = diagnose.Construct

func placeOf(c construct) findings.Place {
	p := findings.At(debuginfo.Locate(c.Site))
	if p.File == "" && c.Caller != 0 {
		p = findings.At(debuginfo.Call(c.Caller).Location)
	}
	if _, line, isKernel := debuginfo.ParseKernel(c.Kernel); isKernel {
		p.Line, p.Function = cmp.Or(p.Line, line), debuginfo.Demangle(c.Kernel)
	}
	return p
}

// variable returns a block's name as the program wrote it, or "".
func (b *block) variable() string {
	if b.routine != "" {
		return ""
	}
	return cmp.Or(debuginfo.VariableOf(b.source.Name).Expression, debuginfo.Global(b.source.Begin), debuginfo.Demangle(b.global))
}

func (b *block) String() string {
	if b.routine != "" {
		return "the memory from " + b.routine
	}
	return cmp.Or(b.variable(), "the variable at "+b.source.Begin.String())
}

// history returns such as "a[0:n] is 400 bytes, mapped by the data construct at solver.c:9".
func (b *block) history() string {
	size := diagnose.Bytes(b.size)
	switch {
	case b.routine != "":
		return fmt.Sprintf("%s allocated %s at %v", b.routine, size, debuginfo.Call(b.madeBy.Caller))
	case b.global != "":
		return fmt.Sprintf("%v is %s, declared target", b, size)
	}
	return fmt.Sprintf("%v is %s, mapped by %s", b, size, b.madeBy.Directive())
}

// member returns what the program calls an address in or near a block. It is zero without its type.
func (b *block) member(address addr.Device) (none debuginfo.Member) {
	var of *mapping.Mapping
	if m := b.mirrorAt(address); m != nil {
		of = &m.Mapping
	} else if of = &b.source; b.routine != "" {
		return none
	}
	if found := debuginfo.LayoutOf(of, b.madeBy.Caller).At(of.Begin + addr.Host(address-of.Device)); found.Known {
		if b.isFortran() {
			found.Path = inFortran(found, int(address-of.Device))
		}
		return found
	}
	return none
}

func (b *block) isFortran() bool {
	return strings.HasPrefix(b.global, "_Q") || strings.HasPrefix(strings.ToLower(filepath.Ext(placeOf(b.madeBy).File)), ".f")
}

// inFortran rewords a path. It counts elements from 1 in storage order, since an array's bounds are in
// its descriptor. It returns "" for a component of an element.
func inFortran(m debuginfo.Member, offset int) string {
	array, subscripts, isElement := strings.Cut(m.Path, "[")
	switch size := int(m.Size); {
	case !isElement:
		return strings.ReplaceAll(m.Path, ".", "%")
	case size == 0 || offset < 0 || strings.Contains(array+subscripts, "."):
		return ""
	default:
		return fmt.Sprintf("element %d of %s", offset/size+1, array)
	}
}

// part names an address inside a block.
func (b *block) part(address addr.Device) string {
	return cmp.Or(b.member(address).Path, fmt.Sprintf("byte %d of %v", address-b.address, b))
}

// identity is what makes two worded findings the same: one statement is many instructions.
type identity struct {
	kind, aspect        string
	variable, construct string
	access, origin      findings.Place
}

// tell completes and publishes a finding about a block. Aspect tells a kind's wordings apart.
func (d *checked) tell(f findings.Finding, aspect string, a access, b *block) {
	f.Construct, f.Access = placeOf(a.by), cmp.Or(f.Access, findings.At(a.code.Location))
	f.Fix = diagnose.InDialect(f.Fix, a.by.Site)
	if a.code.File != "" {
		f.Details = slices.Insert(f.Details, 0, "the access is at "+a.code.String())
	}
	if b != nil {
		f.Variable, f.Origin = b.variable(), placeOf(b.madeBy)
		f.Details = append(f.Details, b.history())
	}
	if f.Construct.File == "" {
		f.Details = append(f.Details, diagnose.DebugHint)
	}
	if d.checker.isNew(identity{f.Kind, aspect, f.Variable, a.by.String(), f.Access, f.Origin}) {
		d.checker.publishError(f, aspect, a.by, d, b)
	}
}

func (a access) verb() string {
	if a.writes {
		return "wrote"
	}
	return "read"
}

// tellStray reports an access to no live block. Named is what the kernel or the copy was given.
func (d *checked) tellStray(a access, named []*block) {
	b := d.heap.nearest(a.address)
	if b != nil && b.freed && b.distance(a.address) == 0 {
		d.tell(findings.Finding{
			Kind:    findings.UseAfterFree,
			Message: fmt.Sprintf("%v %s %s, which is no longer on the device", a.by, a.verb(), b.part(a.address)),
			Details: []string{b.ending()},
			Fix:     "keep it on the device until its last use, or get its device address again",
		}, a.verb(), a, b)
		return
	}
	if b != nil && (!b.freed || len(named) == 0) {
		named = append(slices.Clip(named), b)
	}
	if b = nearest(a.address, named); b == nil {
		d.tell(findings.Finding{
			Kind: findings.OutOfBounds, Message: fmt.Sprintf("%v %s %v, which no mapping or allocation is near", a.by, a.verb(), a.address),
			Fix: "check the index, and that the memory has not been freed",
		}, a.verb(), a, nil)
		return
	}
	side, first, farthest := "past the end of", a.address, max(a.address, a.highest)
	if a.address < b.address {
		side, farthest = "before the start of", a.address
	}
	f := findings.Finding{
		Kind:    findings.OutOfBounds,
		Message: fmt.Sprintf("%v %s up to %s %s %v", a.by, a.verb(), diagnose.Bytes(b.distance(farthest)), side, b),
		Fix:     "map a section that holds it, or correct the index",
	}
	if member := b.member(first).Path; member != "" {
		f.Details = []string{"the first element outside is " + member}
	}
	if b.routine != "" {
		f.Fix = "allocate more, or correct the index; the size is in bytes, not in elements"
	}
	d.tell(f, a.verb()+side, a, b)
}

func (b *block) ending() string {
	if b.routine != "" {
		return "it was freed by " + b.freedBy.String()
	}
	return "it was unmapped by " + b.freedBy.Directive()
}

// clause returns such as "to(a[0:n])".
func (b *block) clause(form string) string {
	return fmt.Sprintf(form, cmp.Or(b.variable(), "<variable>"))
}

func (d *checked) tellStaleRead(a access, b *block) {
	d.tell(findings.Finding{
		Kind:    findings.StaleData,
		Message: fmt.Sprintf("%v read %s, which the host changed after its last copy to the device", a.by, b.part(a.address)),
		Details: []string{"a map clause copies nothing for data that is already on the device"},
		Fix:     b.clause("add `target update to(%s)` after the host's change, or use map(always, to: ...)"),
	}, kernelReadOld, a, b)
}

func (d *checked) tellUnfilledRead(a access, b *block) {
	f := findings.Finding{
		Kind:    findings.Uninitialized,
		Message: fmt.Sprintf("%v read %s, which nothing has filled", a.by, b.part(a.address)),
		Fix:     b.clause("map %s with to or tofrom, or write it on the device first"),
	}
	if b.routine != "" {
		f.Fix = "copy data to it, or write it on the device first"
	}
	d.tell(f, "read", a, b)
}

func (d *checked) tellFetchedUnfilled(s *step, p piece, first addr.Device, total int) {
	d.tell(findings.Finding{
		Kind:    findings.Uninitialized,
		Message: fmt.Sprintf("%s copied back %s, which nothing has filled", s.Directive(), p.block.part(first)),
		Details: []string{fmt.Sprintf("nothing filled %d of the %d bytes that it copied, and they replace the host's", total, p.size)},
		Fix:     "map it with tofrom, copy back only what kernels write, or have them write all of it",
	}, "copy", access{by: s.construct}, p.block)
}

func (d *checked) tellOverwroteHost(s *step, b *block, at addr.Device) {
	if !d.checker.isNew(keyOf(findings.StaleData, s.construct, b, 0)) {
		return
	}
	d.tell(findings.Finding{
		Kind:    findings.StaleData,
		Message: fmt.Sprintf("%s overwrote the host's %s with the device's older value", s.Directive(), b.part(at)),
		Details: []string{"the host changed it after its last copy, and no kernel has written it since"},
		Fix:     b.clause("add `target update to(%s)` after the host's change, or do not copy it back"),
	}, copiedBackOld, access{by: s.construct}, b)
}

func (m *mirror) changer() string {
	if m.changedBy == nil {
		return "a kernel"
	}
	return m.changedBy.String()
}

func (d *checked) tellOverwroteDevice(s *step, b *block, m *mirror, at addr.Device) {
	if !d.checker.isNew(keyOf(findings.StaleData, s.construct, b, 1)) {
		return
	}
	d.tell(findings.Finding{
		Kind:    findings.StaleData,
		Message: fmt.Sprintf("%s overwrote the device's %s with the host's older value", s.Directive(), b.part(at)),
		Details: []string{m.changer() + " changed it, and nothing copied that back"},
		Fix:     b.clause("add `target update from(%s)` before the host's change, or send only what the host changed"),
	}, "device", access{by: s.construct}, b)
}
