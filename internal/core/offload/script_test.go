package offload_test

import (
	"fmt"
	"slices"

	"pgregory.net/rapid"

	"ferry/internal/core/event"
	"ferry/internal/core/request"
)

// script is a random program.
type script struct {
	CellBytes uintptr // large cells reach the pipeline and the background workers
	Pinned    bool
	Eager     bool
	Steps     []step
}

type action int

const (
	construct action = iota
	assign           // the host writes the first item's cells
	associate        // the first item, or ends the association that it starts in
)

type step struct {
	Action    action
	Construct event.Construct
	Items     []item
	NoWait    bool
	Mapper    bool // the first item has a mapper, which gives all of them
	Reaches   span // the host's cells that a kernel writes by itself, if they are pinned
}

// GoString keeps a failing script readable.
func (s step) GoString() string {
	name := [...]string{s.Construct.String(), "assign", "associate"}[s.Action]
	return fmt.Sprintf("\n%s nowait=%v mapper=%v %x reaches=%v", name, s.NoWait, s.Mapper, s.Items, s.Reaches)
}

var variableSpans = []span{{0, 3}, {3, 8}, {8, 17}, {17, 18}, {18, 24}, {24, firstDeclared}, {firstDeclared, cells}}

// dealer draws the steps of one script.
type dealer struct {
	variables []span
	waitOneIn uint64
}

func drawScript(t *rapid.T, mostSteps int) script {
	// With few variables and few waits, each construct meets the ones that are still in flight.
	first := rapid.IntRange(0, len(variableSpans)-1).Draw(t, "first variable")
	d := dealer{variableSpans[first:][:rapid.IntRange(1, len(variableSpans)-first).Draw(t, "variables")], rapid.SampledFrom([]uint64{2, 16}).Draw(t, "waits")}
	if rapid.Bool().Draw(t, "all variables") {
		d.variables = variableSpans
	}
	return script{
		CellBytes: rapid.SampledFrom([]uintptr{8, 8, 8, 8, 24, 24, 1000, 1000, 8 << 10, 80 << 10}).Draw(t, "cell bytes"),
		Pinned:    rapid.IntRange(0, 3).Draw(t, "pinned") == 3,
		Eager:     rapid.Bool().Draw(t, "eager"),
		Steps:     rapid.SliceOfN(rapid.Custom(d.step), mostSteps/4, mostSteps).Draw(t, "steps"),
	}
}

// oneIn is true about once in n draws, and shrinks to false.
func oneIn(t *rapid.T, n uint64) bool {
	const spread = 0x9e3779b97f4a7c15 // rapid favours small numbers
	drawn := rapid.Uint64().Draw(t, "chance")
	return drawn != 0 && (drawn*spread>>32)%n == 0
}

func (d dealer) step(t *rapid.T) step {
	s := step{
		Construct: rapid.SampledFrom([]event.Construct{event.EnterData, event.Target, event.ExitData, event.Update, event.Target, event.ExitData}).Draw(t, "construct"),
		NoWait:    !oneIn(t, d.waitOneIn), Mapper: oneIn(t, 5),
	}
	if oneIn(t, 8) {
		s.Action = assign
	} else if oneIn(t, 16) {
		s.Action = associate
	}
	if s.Construct == event.Target && oneIn(t, 2) {
		s.Reaches = d.span(t)
	}
	s.Items = rapid.SliceOfN(rapid.Custom(func(t *rapid.T) item { return d.item(t, s.Construct) }), 1, 4).Draw(t, "items")
	return s
}

// span favours a few variables and their parts, so that most constructs are allowed and meet earlier ones.
func (d dealer) span(t *rapid.T) span {
	whole := rapid.SampledFrom(d.variables).Draw(t, "variable")
	if oneIn(t, 12) {
		whole = span{0, cells}
	} else if !oneIn(t, 3) {
		return whole
	}
	begin := rapid.IntRange(whole.begin, whole.end-1).Draw(t, "begin")
	return span{begin, rapid.IntRange(begin+1, whole.end).Draw(t, "end")}
}

func (d dealer) item(t *rapid.T, c event.Construct) item {
	types := map[event.Construct][]request.MapType{
		event.Target:    {request.To | request.From, request.To, request.From, 0},
		event.EnterData: {request.To, request.To | request.From, 0},
		event.ExitData:  {request.From, 0, request.Delete, request.To | request.From},
		event.Update:    {request.To, request.From},
	}
	i := item{span: d.span(t), Type: rapid.SampledFrom(types[c]).Draw(t, "type"), Pointer: noPointer}
	modify := func(flag request.MapType, n uint64) {
		if oneIn(t, n) {
			i.Type |= flag
		}
	}
	modify(request.Present, 24)
	if c == event.Update {
		return i
	}
	modify(request.Always, 5)
	modify(request.Close, 16)
	if !i.Type.Has(request.Delete) {
		modify(request.Hold, 10)
	}
	switch {
	case oneIn(t, 3):
		i.Pointer = 8 * rapid.IntRange(0, cells/8-1).Draw(t, "pointer")
		modify(request.PointerAndObject, 2)
	case c != event.Target:
	case oneIn(t, 10):
		i.Type = request.Private | request.To
	case oneIn(t, 10):
		i.Type, i.end = request.Implicit, i.begin
	case oneIn(t, 4):
		i.Type = request.To | request.From | request.Implicit
	}
	return i
}

// conforming returns a step's items less what the specification leaves undefined in the model's state.
func (m *model) conforming(s step) (items []item) {
	for at, i := range s.Items {
		others := slices.Delete(slices.Clone(s.Items), at, at+1)
		meets := func(accepts func(item) bool) bool {
			return slices.ContainsFunc(others, func(o item) bool { return o.overlaps(i.span) && accepts(o) })
		}
		if i.Type.Has(request.Implicit) && (len(m.overlapping(i.span)) > 1 || meets(func(item) bool { return true })) {
			i.Type &^= request.Implicit
		}
		if s.Construct == event.Update && meets(func(o item) bool { return o.Type&request.To != i.Type&request.To }) {
			continue
		}
		// A pointer needs a value, and one attachment. Clang 19 maps its structure in the same construct.
		if i.Pointer != noPointer {
			taken := slices.ContainsFunc(items, func(o item) bool { return o.Pointer == i.Pointer })
			mapped := slices.ContainsFunc(s.Items, func(o item) bool {
				return o.takesStorage() && !o.Type.Has(request.Implicit) && o.contains(span{i.Pointer, i.Pointer + 1})
			})
			if taken || !m.host[i.Pointer].known || i.Type.Has(request.PointerAndObject) && !mapped {
				i.Pointer, i.Type = noPointer, i.Type&^request.PointerAndObject
			}
		}
		items = append(items, i)
	}
	return items
}
