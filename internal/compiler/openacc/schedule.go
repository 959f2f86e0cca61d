package openacc

import (
	"cmp"
	"fmt"
	"slices"
)

// The constructs that a kernel can come from.
const (
	Routine  = ""
	Parallel = "parallel"
	Serial   = "serial"
	Kernels  = "kernels"
)

// Kernel is a kernel's construct, and what was decided about it.
type Kernel[V Variable] struct {
	Construct    string
	Combined     bool           // The construct's directive is also its loop's.
	HasGangCount bool           // It has num_gangs.
	Asked        []Reduction[V] // By the construct.
	Code         KernelCode[V]

	OneGang    string         // Why no loop can be shared among gangs.
	OneThread  string         // Why no loop can be shared among a gang's threads.
	Reductions []Reduction[V] // Those across gangs.
}

// KernelCode is what a translator knows of a kernel's statements.
type KernelCode[V Variable] interface {
	Loops() []*Loop[V]
	// Whole returns the loop that is all that the kernel does, or nil.
	Whole() *Loop[V]
	// IsShared reports whether all gangs see one copy of a variable.
	IsShared(V) bool
	Declares(V) bool
	Mentions(V) int
	// WhyOneGang gives any reason of the language's own against the plan's gangs.
	WhyOneGang() string
}

// SharedByReduction returns the reductions whose variables all gangs share, with or without a data clause
// (OpenACC 2.7, section 2.5.2 and 2.6.2).
func (k *Kernel[V]) SharedByReduction() []Reduction[V] {
	reduced, outermost := slices.Clone(k.Asked), k.Code.Loops()
	each(outermost, func(l *Loop[V]) {
		if l.Gang || slices.Contains(outermost, l) && (!l.HasLevel() || !k.HasGangCount) {
			reduced = append(reduced, l.Asked...)
		}
	})
	return reduced
}

// SharesScalar reports whether all gangs see one copy of a scalar that nothing reduces. Otherwise it is firstprivate.
func (k *Kernel[V]) SharesScalar(hasDataClause bool) bool {
	return hasDataClause || k.Construct == Kernels
}

// HasGangs reports whether a scheduled kernel is worth running on more than one gang.
func (k *Kernel[V]) HasGangs(callsGangRoutine bool) bool {
	return k.OneGang == "" && k.Construct != Serial &&
		(Any(k.Code.Loops(), func(l *Loop[V]) bool { return l.Gangs }) || k.Construct != Kernels && (k.HasGangCount || callsGangRoutine))
}

// Schedule decides how each loop of a kernel runs.
func (k *Kernel[V]) Schedule() {
	loops := k.Code.Loops()
	if k.Construct == Kernels && k.Code.Whole() == nil {
		k.OneGang = "other code of the kernels construct surrounds it"
	}
	for _, l := range loops {
		k.planLoop(l, available[V]{gangs: k.OneGang == "", threads: true, reductions: k.Asked})
	}
	if k.OneGang == "" && k.Construct != Routine {
		if k.OneGang = cmp.Or(k.Code.WhyOneGang(), k.whyOneGang()); k.OneGang != "" {
			k.Schedule()
			return
		}
	}
	if k.Reductions = nil; !k.Combined {
		k.Reductions = slices.Clone(k.Asked)
	}
	each(loops, func(l *Loop[V]) {
		for _, r := range l.Reductions {
			if l.Gangs && !k.Code.Declares(r.Variable) && k.Code.IsShared(r.Variable) && !Reduces(k.Reductions, r.Variable) {
				k.Reductions = append(k.Reductions, r)
			}
		}
	})
}

// available is what the enclosing loops leave to a loop.
type available[V Variable] struct {
	gangs, threads bool
	inParallel     bool
	reductions     []Reduction[V]
}

func (k *Kernel[V]) planLoop(l *Loop[V], free available[V]) {
	l.Plan = Plan[V]{Why: l.Dependence}
	if l.Why == "" {
		k.planParallelism(l, free)
	}
	if !l.IsParallel() {
		l.Plan = Plan[V]{Why: l.Why}
	}
	inner := available[V]{
		gangs: free.gangs && !l.IsParallel(), threads: free.threads && !l.Threads, inParallel: free.inParallel || l.IsParallel(),
		reductions: slices.Concat(l.Reductions, l.Asked, free.reductions),
	}
	for _, child := range l.Code.Inner() {
		k.planLoop(child, inner)
	}
}

func (k *Kernel[V]) planParallelism(l *Loop[V], free available[V]) {
	if !l.Directive && free.inParallel {
		l.Why = "it is inside a parallel loop"
		return
	}
	uses, called := l.Code.Uses(), l.Code.CalledLevel()
	hasGangLoop := Any(l.Code.Inner(), func(inner *Loop[V]) bool { return inner.Gang })
	// Only the user could make a reduction of such a variable.
	unproven := slices.IndexFunc(uses, func(u Use[V]) bool {
		return u.Operator != "" && !u.Proven && !Reduces(free.reductions, u.Variable) && !Reduces(l.Asked, u.Variable)
	})
	switch {
	case !l.Gang && (hasGangLoop && k.Construct != Kernels || called == "gang"):
		l.Why = "the gangs are shared out inside it"
	case unproven >= 0:
		l.Why = fmt.Sprintf("'%s' has no reduction clause, and its types do not prove that the order is free", uses[unproven].Variable)
	default:
		carried := k.planScalars(l, uses, free.reductions)
		l.Gangs = free.gangs && k.wantsGangs(l, carried)
		l.Why = cmp.Or(k.OneThread, whyNoThreads(l, free, called, carried))
		l.Threads = l.Why == ""
	}
}

func (k *Kernel[V]) wantsGangs(l *Loop[V], carried string) bool {
	isWhole := k.Code.Whole() == l
	switch {
	case l.Gang:
		return true
	case l.Repeated:
		return false // Gangs would not wait for each other between the repetitions.
	case l.HasLevel():
		// Alone in its kernel, a worker or vector loop cannot tell how many gangs there are.
		return isWhole && carried == "" && (k.Construct == Kernels || !k.HasGangCount)
	}
	// Each gang would get only its own part of a reduction into a variable of its own.
	return isWhole || !slices.ContainsFunc(l.Reductions, func(r Reduction[V]) bool { return !k.Code.IsShared(r.Variable) })
}

func whyNoThreads[V Variable](l *Loop[V], free available[V], called, carried string) string {
	switch {
	case !free.threads:
		return "an enclosing loop or the routine's caller has the gang's threads"
	case called != "":
		return "it calls a routine that uses the gang's threads"
	case l.Vector:
		return ""
	case l.Gangs && Any(l.Code.Inner(), func(inner *Loop[V]) bool { return inner.Directive && inner.Dependence == "" }):
		return "a loop inside it has the gang's threads"
	case carried != "" && !l.Worker:
		return fmt.Sprintf("its iterations share '%s'", carried)
	}
	return ""
}

// planScalars finds the loop's reductions, and the scalars that its iterations use as scratch. It
// names a variable of the gang through which iterations could disturb each other, if there is one.
func (k *Kernel[V]) planScalars(l *Loop[V], uses []Use[V], enclosing []Reduction[V]) (carried string) {
	l.Reductions = slices.Clone(l.Asked)
	for _, u := range uses {
		v := u.Variable
		inherited := slices.IndexFunc(enclosing, func(r Reduction[V]) bool { return r.Variable == v })
		switch {
		case Reduces(l.Reductions, v):
		case u.Counter:
			if !l.Directive && !u.Dead {
				l.Last = append(l.Last, v)
			}
		case inherited >= 0 && u.Updated:
			l.Reductions = append(l.Reductions, enclosing[inherited])
		case u.Object:
			if u.Stored && !k.Code.IsShared(v) && k.Construct != Routine {
				carried = v.String()
			}
		case u.Written && !k.separate(l, u):
			carried = v.String()
		case u.Lent && !k.Code.IsShared(v) && k.Code.Mentions(v) == u.Mentions:
			l.Lent = append(l.Lent, v)
		}
	}
	return carried
}

// separate arranges for a scalar that the loop may write, and reports whether threads can then share the loop.
func (k *Kernel[V]) separate(l *Loop[V], u Use[V]) bool {
	v := u.Variable
	shared, usedElsewhere := k.Code.IsShared(v), k.Code.Mentions(v) > u.Mentions
	switch {
	case u.Proven:
		l.Reductions = append(l.Reductions, Reduction[V]{Operator: u.Operator, Variable: v, Item: u.Name, Element: u.Name, Implied: true})
	case !u.Reads && u.Assigns && (shared || usedElsewhere && k.Construct == Kernels) && !u.Dead && !u.Skips:
		l.Last = append(l.Last, v)
	case !u.Read: // A flag that any iteration may set.
	case !u.Reads:
		l.Scratch = append(l.Scratch, v)
	case shared:
	case !u.Changed && !usedElsewhere: // Only passed by address.
		l.Copied = append(l.Copied, v)
	default:
		return !u.Exposed
	}
	return true
}

// whyOneGang finds what would go wrong if several gangs ran the kernel as planned.
func (k *Kernel[V]) whyOneGang() (why string) {
	var visit func(loops []*Loop[V])
	visit = func(loops []*Loop[V]) {
		for _, l := range loops {
			sharesOut := l.Gangs || Any(l.Code.Inner(), func(inner *Loop[V]) bool { return inner.Gangs }) || l.Code.CalledLevel() == "gang"
			if !sharesOut && !l.Seq && (!l.HasLevel() || l.Gang) {
				why = fmt.Sprintf("every gang would repeat the loop on line %d", l.Line)
			}
			if l.Gangs && !l.HasLevel() {
				if line := l.Code.UnknownCall(); line > 0 {
					why = fmt.Sprintf("the call on line %d may reach a gang routine", line)
				}
			}
			if !l.IsParallel() {
				visit(l.Code.Inner())
			}
		}
	}
	visit(k.Code.Loops())

	var reduced []V
	mentions := map[V]int{}
	each(k.Code.Loops(), func(l *Loop[V]) {
		if !l.Gangs || len(l.Reductions) == 0 {
			return
		}
		for _, u := range l.Code.Uses() {
			if v := u.Variable; Reduces(l.Reductions, v) && k.Code.IsShared(v) && !Reduces(k.Asked, v) {
				reduced, mentions[v] = append(reduced, v), mentions[v]+u.Mentions
			}
		}
	})
	for _, v := range reduced {
		if mentions[v] < k.Code.Mentions(v) {
			why = fmt.Sprintf("'%s' is used outside the loops that reduce it", v)
		}
	}
	return why
}
