package check

import (
	"fmt"

	"ferry/internal/tools/check/findings"
	"ferry/internal/tools/diagnose"
)

// unusedResult is what a kernel wrote to data that was mapped "to", and that neither side has read so far. It is no
// error, but it is no scratch either.
type unusedResult struct {
	by     construct
	block  *block
	isRead bool // by the host, after all, which is an error
}

func (d *checked) unusedIn(b *block, by construct) *unusedResult {
	k := keyOf(findings.LostWrite, by, b, 0)
	if d.unusedByKey[k] == nil {
		d.unusedByKey[k] = &unusedResult{by: by, block: b}
	}
	return d.unusedByKey[k]
}

func (d *checked) noteUnused(b *block, m *mirror) {
	if m.mappedTo && !m.isUsed && !m.consumed && m.changedBy != nil && d.unusedByKey[keyOf(findings.LostWrite, m.changedBy.construct, b, 0)] == nil {
		d.unused = append(d.unused, d.unusedIn(b, m.changedBy.construct))
	}
}

func (d *checked) tellUnused() {
	for _, u := range d.unused {
		if b := u.block; !u.isRead {
			d.checker.publish(findings.Note, findings.Finding{
				Kind: findings.LostWrite, Variable: b.variable(), Construct: placeOf(u.by), Origin: placeOf(b.madeBy),
				Message: fmt.Sprintf("%v wrote to %v, and nothing read that or copied it back", u.by, b), Details: []string{b.history()},
				Fix: diagnose.InDialect(b.clause("if it is a result, map %s with tofrom or from"), u.by.Site),
			})
		}
	}
}
