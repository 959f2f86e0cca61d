// Package openacc holds the rules of OpenACC that are the same in every language: what each clause asks of the
// runtime, and how the loops of a compute construct run. The translators for C and for Fortran supply the facts.
//
// A kernel is code that runs on the device as one target region, or the body of a routine. OpenMP has two levels
// of parallelism where OpenACC has three. Gangs are teams. A team's threads go to the outermost worker or vector
// loop, and the loops inside that one run within each thread.
package openacc

import (
	"fmt"
	"slices"
)

// Variable is a translator's own type for a variable. It prints as the user's name.
type Variable interface {
	comparable
	fmt.Stringer
}

// Reduction is an item of a reduction clause, or one that a loop implies.
type Reduction[V Variable] struct {
	Operator string
	Variable V
	Item     string // As the user wrote it.
	Element  string // In C, an expression of the type that is reduced, or of an array of it or a pointer to it.
	Implied  bool   // No clause asks for it, so it must give just what the plain loop gives.
}

// Reduces reports whether one of the reductions is of v.
func Reduces[V Variable](reductions []Reduction[V], v V) bool {
	return slices.ContainsFunc(reductions, func(r Reduction[V]) bool { return r.Variable == v })
}

// Clauses says which clauses a loop's directive has. A bare loop in a kernels construct has no directive.
type Clauses struct{ Directive, Gang, Worker, Vector, Seq, Auto, Independent, Private bool }

// HasLevel reports whether the user said what shares the loop.
func (c Clauses) HasLevel() bool { return c.Gang || c.Worker || c.Vector }

// Loop is a nest of loops that form one iteration space, and could run in parallel.
type Loop[V Variable] struct {
	Clauses
	Asked      []Reduction[V] // By its directive.
	Line       int
	Repeated   bool   // A sequential loop of the same kernel encloses it.
	Dependence string // Why it must be sequential, if it must.
	Code       LoopCode[V]
	Plan[V]
}

// LoopCode is what a translator knows of a loop's statements.
type LoopCode[V Variable] interface {
	Inner() []*Loop[V]
	Depth() int
	// Uses covers the variables that the loop mentions and does not declare.
	Uses() []Use[V]
	// CalledLevel is "gang" if the loop surely calls a gang routine, or else the level of any routine that it
	// calls and that uses the gang's threads.
	CalledLevel() string
	// UnknownCall is the line of a call that may reach a gang routine, or 0.
	UnknownCall() int
}

// Flow says what a piece of code does with the value that a scalar had before it.
type Flow struct {
	Reads   bool // It may read that value.
	Assigns bool // It always replaces that value.
}

// Then returns the flow of f's code followed by next's.
func (f Flow) Then(next Flow) Flow {
	return Flow{f.Reads || !f.Assigns && next.Reads, f.Assigns || next.Assigns}
}

// Maybe returns the flow of code that may be skipped.
func (f Flow) Maybe() Flow { return Flow{Reads: f.Reads} }

// Use is what a loop does with one variable.
type Use[V Variable] struct {
	Variable V
	Name     string // As the loop spells it.
	Mentions int
	Counter  bool
	Object   bool // It is an array or a structure.
	Updated  bool // The loop may write it, or any part of it.
	Stored   bool // For an object: an iteration may write the variable's own storage.
	Written  bool // For a scalar: an iteration may write it.
	Changed  bool // Some statement does so, other than by a call.
	Exposed  bool // That, or a statement takes its address.
	Read     bool
	Flow          // Of one iteration.
	Skips    bool // An iteration can end before the last statement that Flow counts.
	Dead     bool // Nothing reads the value that the loop leaves.
	Lent     bool // It is of unknown type, and only passed to functions that may use it as scratch.
	// Operator is set if the loop does nothing but accumulate into it, and Proven if the types show that the order is free.
	Operator string
	Proven   bool
}

// Plan is how a loop runs.
type Plan[V Variable] struct {
	Gangs, Threads bool
	Why            string // Why it has neither, or no threads.
	Reductions     []Reduction[V]
	Scratch        []V // Scalars of which each thread needs a copy.
	Copied         []V // The same, starting with the value before the loop.
	Last           []V // The same, but the last iteration's value is kept.
	Lent           []V // See Use.
}

// IsParallel reports whether anything shares the loop.
func (p *Plan[V]) IsParallel() bool { return p.Gangs || p.Threads }

// Any reports whether the test holds for one of the loops, or for one inside them.
func Any[V Variable](loops []*Loop[V], test func(*Loop[V]) bool) bool {
	return slices.ContainsFunc(loops, func(l *Loop[V]) bool { return test(l) || Any(l.Code.Inner(), test) })
}

func each[V Variable](loops []*Loop[V], visit func(*Loop[V])) {
	Any(loops, func(l *Loop[V]) bool { visit(l); return false })
}

// Reasons for a loop to be sequential that a translator finds.
const (
	Uncountable = "its iterations cannot be counted in advance"
	EndsEarly   = "it can end early"
)

// WhySequential returns why a loop of a construct must be sequential, or "". flaw is what the loop's form
// rules out, if anything, and findDependence is called only if the user has not promised independence.
func WhySequential(construct string, c Clauses, flaw string, findDependence func() string) string {
	switch {
	case c.Seq:
		return "it has the seq clause"
	case construct == Serial:
		return "it is in a serial construct"
	case flaw != "":
		return flaw
	case c.Auto || construct == Kernels && !c.Independent:
		return findDependence()
	}
	return ""
}

// Separates reports whether each iteration can work on its own copy of a scalar that the loop writes.
func (u Use[V]) Separates() bool {
	if u.Reads {
		return u.Proven
	}
	return u.Assigns && !u.Skips || u.Dead
}

// CanMerge reports whether the clauses allow two tightly nested parallel loops to become one iteration space,
// so that every thread of every gang has work. The inner loop's bounds must also be fixed.
func (k *Kernel[V]) CanMerge(outer, inner *Loop[V]) bool {
	return outer.Dependence == "" && inner.Dependence == "" && !outer.Private && (outer.Gang || !inner.Gang) &&
		!slices.ContainsFunc(inner.Asked, func(r Reduction[V]) bool { return !Reduces(outer.Asked, r.Variable) && !Reduces(k.Asked, r.Variable) })
}

// Describe words a loop's plan for the report.
func (k *Kernel[V]) Describe(l *Loop[V]) string {
	var text string
	switch {
	case l.Gangs && l.Threads:
		text = "loop runs in parallel across gangs and their threads"
	case l.Gangs:
		text = "loop runs in parallel across gangs; " + l.Why
	case l.Threads && k.OneGang != "" && k.Construct != Routine:
		text = "loop runs in parallel across the threads of one gang; " + k.OneGang
	case l.Threads:
		text = "loop runs in parallel across the threads of each gang"
	default:
		return "loop runs sequentially; " + l.Why
	}
	if depth := l.Code.Depth(); depth > 1 {
		text += fmt.Sprintf("; %d loops are collapsed", depth)
	}
	for _, r := range l.Reductions {
		text += fmt.Sprintf("; reduction(%s:%s)", r.Operator, r.Item)
	}
	return text
}

// OnHost is the report's line for a sequential loop of a kernels construct that no kernel holds.
const OnHost = "loop runs sequentially on the host, and launches the kernels inside it"
