package check

import (
	"fmt"
	"slices"
	"strings"

	"ferry/internal/core/event"
	"ferry/internal/core/request"
	"ferry/internal/tools/check/findings"
	"ferry/internal/tools/check/loops"
	"ferry/internal/tools/debuginfo"
)

// checkAccumulators finds a missing reduction of a scalar that no clause names. OpenMP has the threads share it, but
// compilers give each a copy and then drop the dead updates. So only the source shows that race.
func (d *checked) checkAccumulators(s *step, op *event.Operation) {
	if op.Construct != event.Target || !d.checker.findsRaces || !d.checker.isNew(keyOf("accumulators", s.construct, nil, 0)) {
		return
	}
	at := s.Location()
	isFortran, source := debuginfo.IsFortran(at.File), ""
	for _, m := range d.modules {
		if _, has := m.original.Symbols()[op.Kernel]; has && at.File != "" {
			source = m.names.Source(at.File)
		}
	}
	for _, a := range loops.Accumulators(source, at.Line, isFortran) {
		isItem := func(byValue bool) bool {
			return slices.ContainsFunc(op.Plan.Items, func(item request.Item) bool {
				return item.Type.Has(request.Literal|request.Private) == byValue && strings.EqualFold(debuginfo.VariableOf(item.Name).Expression, a.Name)
			})
		}
		// A race on mapped memory is seen as it happens. Flang gives a value no name.
		if isItem(false) || !isFortran && !isItem(true) {
			continue
		}
		update := debuginfo.Location{File: at.File, Function: at.Function, Line: a.Line}
		d.tell(findings.Finding{
			Kind: findings.Race, Variable: a.Name, Access: findings.At(update),
			Message: fmt.Sprintf("the threads of %v all update %s, and nothing combines their results", s.construct, a.Name),
			Details: []string{fmt.Sprintf("the update is at %v", update), "no clause names the scalar, so the kernel has only a copy of it"},
			Fix:     fmt.Sprintf("add reduction(<operator>: %s)", a.Name),
		}, "", access{by: s.construct}, nil)
	}
}
