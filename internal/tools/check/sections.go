package check

import (
	"cmp"
	"fmt"
	"strings"

	"ferry/internal/core/event"
	"ferry/internal/core/mapping"
	"ferry/internal/core/request"
	"ferry/internal/tools/check/findings"
	"ferry/internal/tools/debuginfo"
	"ferry/internal/tools/diagnose"
)

// checkSections reports what an update or an exit passes over because only a part of it is mapped.
func (d *checked) checkSections(s *step, plan *mapping.Plan) {
	if s.Kind != event.Update && s.Kind != event.ExitData {
		return
	}
	for i := range plan.Skipped {
		skipped := &plan.Skipped[i]
		if spansMembers(plan.Items, skipped.Item) {
			continue
		}
		item, outcome := plan.Items[skipped.Item], "copied nothing"
		if s.Kind == event.ExitData {
			if outcome = "unmapped nothing"; item.Type.Has(request.From) {
				outcome = "copied and unmapped nothing"
			}
		}
		d.tellPartlyMapped(s, item, &skipped.Part, outcome)
	}
	if s.Kind == event.Update {
		d.checkRuns(s, plan)
	}
}

// spansMembers reports whether item i is only the range that a compiler puts around the members that follow it.
func spansMembers(items []request.Item, i int) bool {
	return i+1 < len(items) && items[i+1].Type.Parent() == i &&
		(!items[i].Type.Has(request.To|request.From) || items[i].Name&(request.StructOf|request.VariableOf) != 0)
}

// checkRuns looks at sections with gaps. Each comes as one item for each run, and a run may be wholly absent.
func (d *checked) checkRuns(s *step, plan *mapping.Plan) {
	for first, next := 0, 0; first < len(plan.Items); first = next {
		whole, missing := plan.Items[first], false
		var part *mapping.Mapping
		for ; next < len(plan.Items) && (next == first || isNextRun(&plan.Items[next-1], &plan.Items[next])); next++ {
			whole.Size = uintptr(plan.Items[next].End() - whole.Begin)
			part, missing = cmp.Or(part, plan.Mapping(next)), missing || plan.Mapping(next) == nil
		}
		if missing && part != nil {
			d.tellPartlyMapped(s, whole, part, "copied only a part")
		}
	}
}

func isNextRun(last, item *request.Item) bool {
	return item.Name != 0 && item.Name == last.Name && item.Base == last.Base && item.Type == last.Type && item.Size == last.Size && item.Begin >= last.End()
}

func (d *checked) tellPartlyMapped(s *step, item request.Item, part *mapping.Mapping, outcome string) {
	b := d.heap.holding(part.Device)
	if b == nil || b.source.Begin != part.Begin { // it is associated with an allocation, or still being made
		b = &block{source: *part, size: part.Size(), madeBy: construct{Kind: event.EnterData, Site: part.Site}, freed: true}
		if m := d.mirrorOf(part); m != nil {
			b.madeBy = m.madeBy
		}
	}
	if !d.checker.isNew(skipping{keyOf(findings.PartlyMapped, s.construct, b, 0), item.Name}) {
		return
	}
	var sides []string
	if item.Begin < part.Begin {
		sides = append(sides, "starts "+diagnose.Bytes(uintptr(part.Begin-item.Begin))+" before")
	}
	if item.End() > part.End {
		sides = append(sides, "ends "+diagnose.Bytes(uintptr(item.End()-part.End))+" after")
	}
	name := cmp.Or(debuginfo.VariableOf(item.Name).Expression, "its range of "+diagnose.Bytes(item.Size))
	d.tell(findings.Finding{
		Kind: findings.PartlyMapped,
		Message: fmt.Sprintf("%s %s, because %s %s the mapping of %v",
			s.Directive(), outcome, name, strings.Join(sides, " and "), b),
		Fix: "name no more than is mapped, or map the whole range the first time",
	}, name, access{by: s.construct}, b)
}

// skipping tells apart the items of one construct that stick out of one block.
type skipping struct {
	key
	item request.Name
}

func (d *checked) mirrorOf(m *mapping.Mapping) *mirror {
	if b := d.heap.holding(m.Device); b != nil {
		return b.mirrorAt(m.Device)
	}
	return nil
}
