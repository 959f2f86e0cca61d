package mapping

import (
	"slices"

	"ferry/internal/core/addr"
)

// Surveyed is a mapping and its attached pointers, for a report to follow.
type Surveyed struct {
	Mapping
	Attached []addr.Host // where they are, in order
	Declared bool
}

// Survey returns all mappings in address order. One that is in transit has only its host range.
func (t *Table) Survey() (all []Surveyed) {
	t.lock.Lock()
	defer t.lock.Unlock()
	for e := t.after(0); e != nil; e = t.after(e.End) {
		all = append(all, e.survey(nil))
	}
	return all
}

// SurveyPlan returns the mappings of a kernel that is past Transfers and has not ended, and each item's
// place among them, or -1.
func (t *Table) SurveyPlan(p *Plan) (used []Surveyed, places []int32) {
	if len(p.Items) == 0 {
		return nil, nil
	}
	t.lock.Lock()
	defer t.lock.Unlock()
	for _, m := range p.departed {
		if e := t.after(m.Begin); e != nil && e.Begin == m.Begin && !e.transit.isClosed() && e.Device == m.Device {
			used = append(used, e.survey(nil))
		} else {
			used = append(used, Surveyed{Mapping: m})
		}
	}
	for i := 0; len(p.departed) == 0 && i < len(p.uses); i++ {
		used = append(used, p.uses[i].entry.survey(&p.gate))
	}
	return used, slices.Clone(p.slots)
}

func (e *entry) survey(own *gate) Surveyed {
	if e.transit.gate != own && e.transit.isClosed() {
		return Surveyed{Mapping: Mapping{Begin: e.Begin, End: e.End, Origin: e.Origin, Name: e.Name, Site: e.Site}}
	}
	s := Surveyed{Mapping: e.Mapping, Declared: e.lifetime == Declared}
	for a := e.attachmentAfter(0); a != nil; a = e.attachmentAfter(a.pointer + addr.PointerSize) {
		s.Attached = append(s.Attached, a.pointer)
	}
	return s
}
