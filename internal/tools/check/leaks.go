package check

import (
	"cmp"
	"fmt"
	"slices"

	"ferry/internal/tools/check/findings"
	"ferry/internal/tools/diagnose"
)

// leak is the live blocks that one construct made for one variable.
type leak struct {
	first   *block
	count   int
	bytes   uintptr
	changed bool
}

func (d *checked) noteLeaks() {
	var leaks []*leak
	groups := map[key]*leak{}
	for b := range d.heap.liveBlocks {
		// What a target construct holds is in use: another thread has called exit.
		if b.global != "" || b.madeBy.Kernel != "" {
			continue
		}
		group := keyOf(findings.Leak, construct{}, b, 0)
		if groups[group] == nil {
			groups[group] = &leak{first: b}
			leaks = append(leaks, groups[group])
		}
		l := groups[group]
		l.count, l.bytes = l.count+1, l.bytes+b.size
		l.changed = l.changed || slices.ContainsFunc(b.mirrors, d.hasResults)
	}
	slices.SortStableFunc(leaks, func(x, y *leak) int { return cmp.Compare(y.bytes, x.bytes) })
	for _, l := range leaks {
		d.checker.publish(findings.Note, l.finding())
	}
}

func (l *leak) finding() findings.Finding {
	b := l.first
	f := findings.Finding{
		Kind: findings.Leak, Message: fmt.Sprintf("%v is still mapped at exit", b), Details: []string{b.history()},
		Variable: b.variable(), Construct: placeOf(b.madeBy), Origin: placeOf(b.madeBy),
		Fix: diagnose.InDialect(b.clause("add `target exit data map(release: %s)`"), b.madeBy.Site),
	}
	if b.routine != "" {
		f.Message, f.Fix = fmt.Sprintf("%v is still allocated at exit", b), "free it after its last use"
	}
	if l.count > 1 {
		f.Details = append(f.Details, fmt.Sprintf("there are %d such, with %s in all", l.count, diagnose.Bytes(l.bytes)))
	}
	if l.changed {
		f.Details = append(f.Details, "a kernel has changed it, and nothing copied that back")
		f.Fix = diagnose.InDialect(b.clause("add `target exit data map(from: %s)`, unless it is only scratch"), b.madeBy.Site)
	}
	return f
}
