package check

// #include "kernel.h"
import "C"

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"ferry/internal/core/addr"
	"ferry/internal/tools/check/findings"
	"ferry/internal/tools/check/instrument"
	"ferry/internal/tools/debuginfo"
)

// site is an instrumented instruction. A copy has the zero value.
type site struct {
	instrument.Site
	module *module
}

func (d *checked) siteNumbered(number C.uint32_t) site {
	for _, m := range d.modules {
		if at := int(number) - m.firstSite; at >= 0 && at < len(m.sites) {
			return site{m.sites[at], m}
		}
	}
	return site{}
}

func (s site) place() (none debuginfo.Place) {
	if s.module == nil {
		return none
	}
	return s.module.names.Code(s.Address)
}

// initializesReduction reports whether the instruction is part of a declared reduction's initializer. That may read
// omp_orig, which other threads combine into, and the program has no way to order the two.
func (s site) initializesReduction() bool {
	if s.module == nil {
		return false
	}
	is, known := s.module.initializers[s.Address]
	if !known {
		is = s.module.names.IsWithin(s.Address, ".omp_initializer.")
		s.module.initializers[s.Address] = is
	}
	return is
}

type workersRace = C.race

// race is one of the worker's, in the checker's terms.
type race struct {
	workersRace
	own, other  site
	by, otherBy *action
	block       *block // nil for a variable in a stack or an image
	at          addr.Device
}

// reads reports whether the later access took a value from the earlier.
func (r *race) reads() bool { return bool(r.other_writes) && (!bool(r.writes) || r.own.Updates) }

func (r *race) isOnSameVariable(other *race) bool {
	return r.by == other.by && r.otherBy == other.otherBy && r.block == other.block && (r.block != nil || r.address == other.address)
}

// collectRaces empties the worker's table into findings.
func (d *checked) collectRaces() {
	table := d.raceTable()
	if atomic.SwapUint32((*uint32)(&table.pending), 0) == 0 {
		return
	}
	var all []*race
	for i := range table.slots {
		if slot := &table.slots[i]; atomic.LoadUint32((*uint32)(&slot.ready)) != 0 {
			if r := d.confirm(*slot); r != nil {
				all = append(all, r)
			}
			atomic.StoreUint32((*uint32)(&slot.ready), 0)
			atomic.StoreUint64((*uint64)(&slot.key), 0)
		}
	}
	slices.SortFunc(all, func(x, y *race) int { return cmp.Compare(x.key, y.key) })
	for len(all) > 0 {
		var same, rest []*race
		for _, r := range all {
			if r.isOnSameVariable(all[0]) {
				same = append(same, r)
			} else {
				rest = append(rest, r)
			}
		}
		d.judgeRaces(same)
		all = rest
	}
}

// confirm returns nil for what the worker cannot tell from a race.
func (d *checked) confirm(found C.race) *race {
	r := &race{
		workersRace: found, own: d.siteNumbered(found.site), other: d.siteNumbered(found.other_site), at: addr.Device(found.address),
		by: d.checker.order.numbered(uint32(found.operation)), otherBy: d.checker.order.numbered(uint32(found.other_operation)),
	}
	switch r.block = d.heap.holding(r.at); {
	case r.by == nil, r.otherBy == nil, r.own.IsMasked, r.other.IsMasked:
		return nil
	case r.own.MayBeAtomic && !bool(r.other_writes), r.other.MayBeAtomic && !bool(r.writes):
		return nil
	case r.by == r.otherBy && (!bool(r.writes) && r.own.initializesReduction() || !bool(r.other_writes) && r.other.initializesReduction()):
		return nil
	case r.block != nil && r.block.bornAfter >= r.otherBy.number: // the other used an earlier block at its address
		return nil
	case r.block == nil && !bool(r.in_stack) && d.moduleAt(r.at) == nil: // a kernel's heap, whose blocks are not known
		return nil
	}
	return r
}

func (d *checked) moduleAt(address addr.Device) *module {
	for _, m := range d.modules {
		if uintptr(address-m.Bias) < m.size {
			return m
		}
	}
	return nil
}

// judgeRaces reports the races on one variable. One that passes a value on says the most about the mistake.
func (d *checked) judgeRaces(all []*race) {
	r := all[max(slices.IndexFunc(all, (*race).reads), 0)]
	type pair struct {
		key
		other construct
	}
	if !d.checker.isNew(pair{keyOf(findings.Race, r.by.construct, r.block, uintptr(r.key)), r.otherBy.construct}) {
		return
	}
	own := access{by: r.by.construct, code: r.own.place(), writes: bool(r.writes), address: r.at}
	other := access{code: r.other.place(), writes: bool(r.other_writes)}
	if r.by != r.otherBy {
		if r.block != nil {
			d.tellUnordered(own, r.block, r.otherBy, other)
		}
		return
	}
	name, part := d.nameOf(r)
	who := "threads"
	if r.across_teams {
		who = "teams"
	}
	f := findings.Finding{
		Kind: findings.Race, Variable: name, Other: findings.At(other.code.Location),
		Message: fmt.Sprintf("two %s of %v touch %s, with nothing to order them", who, r.by.construct, part),
		Details: []string{fmt.Sprintf("one %s it at %v, and the other %s it at %v", other.verb(), other.code, own.verb(), own.code)},
		Fix:     raceFix(all, r, name, r.block == nil && bool(r.in_stack) || !strings.ContainsAny(part, "[ ")),
	}
	if own.code.File == "" {
		f.Details = append(f.Details, "without -g and the source, an `atomic read` or `atomic write` looks like a plain access")
	}
	f.Access = findings.At(own.code.Location)
	d.tell(f, "", access{by: own.by}, r.block)
}

// nameOf returns a race's variable, and the part of it that was touched.
func (d *checked) nameOf(r *race) (name, part string) {
	if r.block != nil {
		name, _, _ = strings.Cut(cmp.Or(r.block.variable(), "<variable>"), "[")
		return name, r.block.part(r.at)
	}
	if m := d.moduleAt(r.at); m != nil {
		for symbol, s := range m.original.Symbols() {
			if uint64(r.at-m.Bias)-s.Value < s.Size {
				name = debuginfo.Demangle(symbol)
			}
		}
	} else if m := d.moduleAt(addr.Device(r.region)); m != nil {
		name = m.names.Parameter(uint64(addr.Device(r.region)-m.Bias), int(r.parameter))
	}
	writer := r.other
	if r.writes {
		writer = r.own
	}
	// What a region's parameter holds need not be the variable itself, so the source has the last word.
	if writer.module != nil && r.in_stack {
		name = cmp.Or(writer.module.names.Assigned(writer.Address), name)
	}
	return cmp.Or(name, "<variable>"), cmp.Or(name, "a variable")
}

func raceFix(all []*race, told *race, name string, isScalar bool) string {
	isUpdate := told.reads() && slices.ContainsFunc(all, func(r *race) bool { return bool(r.writes) && r.address/8 == told.address/8 })
	onlyWrites := !told.reads() && slices.ContainsFunc(all, func(r *race) bool { return bool(r.writes && r.other_writes) })
	switch {
	case isUpdate && isScalar:
		return fmt.Sprintf("add reduction(<operator>: %s), or make the update atomic", name)
	case isUpdate:
		return fmt.Sprintf("make the update atomic, or add reduction(<operator>: %s[<section>])", name)
	case onlyWrites && isScalar:
		return fmt.Sprintf("add private(%s), or declare it inside the loop", name)
	case onlyWrites:
		return fmt.Sprintf("if %s is scratch, add private(%[1]s); otherwise give each iteration elements of its own", name)
	}
	return "one iteration or thread depends on another: write to a second variable, put a barrier between them, or run that loop in order"
}

// tellUnordered reports two actions that touch the same bytes of a block.
func (d *checked) tellUnordered(own access, b *block, otherBy *action, other access) {
	f := findings.Finding{
		Kind: findings.Race, Other: cmp.Or(findings.At(other.code.Location), placeOf(otherBy.construct)),
		Message: fmt.Sprintf("%v %s %s, which %v %s, with nothing to order them", own.by, own.verb(), b.part(own.address), otherBy.construct, other.verb()),
		Details: []string{"they come from two host threads"},
		Fix:     "put a barrier or a lock between the two, or give each thread data of its own",
	}
	switch {
	case otherBy.lane == nil:
	case otherBy.isOpenACC():
		f.Kind, f.Details, f.Fix = findings.MissingWait, nil, fmt.Sprintf("add %s between them, or put both on one queue", waitFor(otherBy))
	default:
		f.Kind, f.Details, f.Fix = findings.MissingWait, nil, b.clause("add `taskwait` between them, or depend(inout: %s) to both")
	}
	if other.code.File != "" {
		f.Details = append(f.Details, "the other access is at "+other.code.String())
	}
	d.tell(f, betweenActions, own, b)
}
